import { homedir, hostname, userInfo } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { Failure } from '../model/core/failure.ts';
import { isHomeRelative, type Machine, type Platform } from '../model/core/machine.ts';
import { attempt } from './errors.ts';
import { host } from './host.ts';
import { locateCodex } from './locate-codex.ts';

function currentPlatform(): Platform {
  if (process.platform === 'win32' || process.platform === 'darwin') return process.platform;
  return process.env.WSL_DISTRO_NAME ? 'wsl' : 'linux';
}

/** The real path of a folder that the user typed. Throws if there is no such folder. */
export function realFolder(base: string, typed: string): string {
  const path = resolve(base, typed);
  const kind = host.kindOf(path);
  const real = host.realPath(path);
  if (kind === 'folder' && real && typed !== '') return real;
  const cause = { file: 'That is a file, not a folder.', unknown: 'That folder cannot be reached.' }[kind as string];
  throw new Failure(cause ?? 'There is no such folder.', 'Check the path. Nothing was written.', {
    file: typed === '' ? '""' : path,
  });
}

export function currentMachine(folder = '.'): Machine {
  if (!isAbsolute(folder) && !attempt(process.cwd)) {
    throw new Failure('The folder that you are in has been deleted.', 'Change to another one.');
  }
  // If HOME is empty, ask the system for the user's home. Otherwise we would treat `./.codex` as Codex's home.
  const home = homedir() || userInfo().homedir;
  const named = process.env.CODEX_HOME;
  if (named && isHomeRelative(named)) {
    throw new Failure(`CODEX_HOME is "${named}", and Codex does not expand "~" there.`, 'Write $HOME in its place.');
  }
  const codexHome = named ? resolve(named) : join(home, '.codex');
  const realCodexHome = named ? host.realPath(codexHome) : undefined;
  return {
    platform: currentPlatform(),
    home,
    codexHome,
    realCodexHome,
    cwd: realFolder('.', folder),
    namedCwd: resolve(folder),
    hostname: hostname(),
    codexVersion: () => locateCodex()?.version,
  };
}
