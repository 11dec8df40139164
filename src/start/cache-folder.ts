import { existsSync, realpathSync, type Stats, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { stateFolder } from '../system/state-folder.ts';

// Chooses the folder for V8's code cache. Anyone who can write there can run code as the user. So the default avoids
// ~/.cache, temp folders and projects, where Codex's sandbox can often write.

/** The current user's id. It is undefined on Windows, where a user's profile folder is already private. */
const user = process.geteuid?.();

export const isPrivate = ({ uid, mode }: Stats): boolean =>
  user === undefined || (uid === user && (mode & 0o077) === 0);

/** Resolves the links in a path, even if its last folders do not exist yet. */
function realPath(path: string): string {
  const parent = dirname(path);
  return existsSync(path) || parent === path ? realpathSync.native(path) : join(realPath(parent), basename(path));
}

function defaultFolder(): string | undefined {
  if (!isAbsolute(homedir())) return undefined;
  const home = realpathSync.native(homedir());
  // Use no cache if another user owns the home, as under `sudo`: we would leave folders there that only root can use.
  if (user !== undefined && statSync(home).uid !== user) return undefined;
  const folder = realPath(join(stateFolder(home), 'compiled'));
  const workspaces = [realPath(tmpdir()), process.cwd()];
  // Refuse a folder inside the temp folder, the working folder or a git repository, where Codex's sandbox may write.
  // The home itself is not checked: a sandbox that can write all of it can already run code as the user.
  for (let above = folder; above !== home; above = dirname(above)) {
    const isOutsideHome = above === dirname(above);
    if (isOutsideHome || workspaces.includes(above) || existsSync(join(above, '.git'))) return undefined;
  }
  return folder;
}

/** The folder for compiled code, which may not exist yet. Undefined if anyone else could write to it. */
export function cacheFolder(): string | undefined {
  const folder = process.env.CODEX_SETUP_CACHE || defaultFolder();
  if (!folder || !isAbsolute(folder)) return undefined;
  const stats = statSync(folder, { throwIfNoEntry: false });
  return !stats || isPrivate(stats) ? folder : undefined;
}
