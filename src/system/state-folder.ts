import { resolve } from 'node:path';
import envPaths from 'env-paths';

/** Where codex-setup keeps its own files: the undo history and its compiled code. */
export function stateFolder(home: string): string {
  const paths = envPaths('codex-setup', { suffix: '' });
  // The library's `log` is XDG's state directory. Elsewhere it is a folder that cleaners empty.
  const state = process.platform === 'linux' ? paths.log : paths.data;
  // A relative XDG_STATE_HOME must not put copies of the config into whichever project we are run in.
  return resolve(home, state);
}
