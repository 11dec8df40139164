import { resolve } from 'node:path';
import envPaths from 'env-paths';

/** Where codex-setup keeps its own files: the undo history and its compiled code. */
export function stateFolder(home: string): string {
  const paths = envPaths('codex-setup', { suffix: '' });
  // On Linux, `paths.log` is the XDG state folder. Elsewhere it is a log folder, which cleanup tools may empty.
  const state = process.platform === 'linux' ? paths.log : paths.data;
  // XDG_STATE_HOME may be relative. Resolve it against the home, or copies of the config would land in the project.
  return resolve(home, state);
}
