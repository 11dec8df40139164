import type { Setup } from '../../config/setup.ts';
import { pathsOn, resolvePath } from '../../paths.ts';
import { TOOLCHAINS, type Toolchain } from './table.ts';

const found = new WeakMap<object, Toolchain[]>();

/** The toolchains that this machine has or this project uses. It runs no program. */
export function findToolchains({ computer, machine, project }: Setup): Toolchain[] {
  if (!computer) return [];
  const { host } = computer;
  const { join } = pathsOn(machine.platform);
  const folders = [...new Set([project.root, project.cwd])].filter(Boolean);
  const isHere = ({ programs: [program = ''], markers }: Toolchain): boolean =>
    folders.some((folder) => markers.some((marker) => host.kindOf(join(folder, marker)) === 'file')) ||
    host.findProgram(program) !== undefined;
  const toolchains = found.get(computer) ?? TOOLCHAINS.filter(isHere);
  found.set(computer, toolchains);
  return toolchains;
}

/** Where one of the table's paths is on this machine. There is none when its variable is not set. */
export function tablePaths({ computer, machine }: Setup, path: string): string[] {
  const [, name, rest = ''] = /^\$(\w+)(.*)/.exec(path) ?? [];
  const start = name === undefined ? path : computer?.env[name];
  return start ? [resolvePath(machine, machine.home, start + rest)] : [];
}
