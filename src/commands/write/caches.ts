import { ownFiles } from '../../model/config/setup.ts';
import { CACHES_NAME } from '../../model/subjects/toolchains/caches.ts';
import { printMessages, type Session } from '../session.ts';
import type { Prepared, WriteRequest } from './request.ts';

/** After a save, the folders that the config grants for caches have to be there. */
export async function prepareCaches(
  { machine, flags }: Session<{ allow?: string[] }>,
  { policy }: WriteRequest,
  { plan }: Prepared,
): Promise<void> {
  if (!ownFiles(plan.after).some(({ text }) => text?.includes(CACHES_NAME))) return;
  const { makeCaches } = await import('../../system/toolchains/caches.ts');
  // Catching up with a large cache takes seconds, which a scripted `set` or `trust` should not pay.
  const refresh = policy.name === 'answered' || flags.allow !== undefined;
  printMessages(
    machine,
    makeCaches(plan.after, refresh).map((file) => ({
      severity: 'warning',
      message: 'This folder for caches could not be made, so builds in the sandbox will fail.',
      remedy: 'Make it, or run `codex-setup init --allow none`.',
      place: { file },
    })),
  );
}
