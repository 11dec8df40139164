import { ownFiles, type Setup } from '../../model/config/setup.ts';
import { CACHES_NAME } from '../../model/subjects/toolchains/caches.ts';
import { printMessages, type Session } from '../session.ts';
import type { Prepared, WriteRequest } from './request.ts';

const namesCaches = (setup: Setup): boolean => ownFiles(setup).some(({ text }) => text?.includes(CACHES_NAME));

/** After a save, the folders that the config grants for caches have to be there. An undo takes them away again. */
export async function prepareCaches(
  { machine, flags }: Session<{ allow?: string[] }>,
  { policy }: WriteRequest,
  { plan }: Prepared,
): Promise<void> {
  const isNeeded = namesCaches(plan.after);
  if (!isNeeded && !(policy.name === 'undo' && namesCaches(plan.before))) return;
  const { makeCaches, releaseCaches } = await import('../../system/toolchains/caches.ts');
  // A file that cannot be read may name them still.
  if (!isNeeded) return ownFiles(plan.after).some(({ fault }) => fault) ? undefined : releaseCaches(plan.after);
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
