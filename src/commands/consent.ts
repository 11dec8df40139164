import { Cancelled, Failure } from '../model/failure.ts';
import { canAsk } from '../system/terminal.ts';

/** Returns only after a yes to what has just been printed. */
export async function askToGoAhead(): Promise<void> {
  if (!canAsk())
    throw new Failure('This needs your consent, so nothing was written.', 'Run it again with --yes to go ahead.');
  const { confirm } = await import('../prompts/ask.ts');
  if (!(await confirm('Go ahead?'))) throw new Cancelled();
}
