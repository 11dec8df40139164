import type { KeyPath } from '../../toml/values.ts';
import { isHomeRelative, pathsOn, resolvePath } from '../paths.ts';
import type { Finding } from './finding.ts';
import type { CheckInput } from './input.ts';
import { shown } from './parts.ts';

/** Something that Codex is told to run. Nothing here runs it. */
export interface Program {
  /** Goes before "runs": "This hook", "notify". */
  title: string;
  /** The program and its arguments, as far as they are known for certain. */
  words: string[];
  /** The key of the word at this position. */
  pathOf(position: number): KeyPath;
  /** A shell expands `~` and `$HOME`. Codex itself does not. */
  inShell?: true;
  /** It is looked up in a PATH other than ours. */
  hasOwnPath?: boolean;
}

export type ProgramFault = Pick<Finding, 'id' | 'impact' | 'message' | 'remedy' | 'restsOn' | 'cause'> & {
  path: KeyPath;
};

const INTERPRETER = /(^|[\\/])((ba|z|da)?sh|node|bun|python[\d.]*|ruby|perl|pwsh|osascript)(\.exe)?$/;
const HOME = /^(~|\$HOME|\$\{HOME\})(?=[\\/]|$)/;

/** The positions of the words that must name a file: the program, and the script that an interpreter is given. */
function filePositions({ words: [program = '', script] }: Program): number[] {
  return INTERPRETER.test(program) && script !== undefined && /^[^-].*[\\/]/.test(script) ? [0, 1] : [0];
}

export const startsAtHome = (word: string): boolean => HOME.test(word);

/** The path as a shell would read it. */
export function withHome({ setup }: CheckInput, word: string): string {
  return startsAtHome(word) ? resolvePath(setup.machine, '/', word.replace(HOME, '~')) : word;
}

/** A config that is shared between machines names programs under homes and drives that this one lacks. */
function isForAnotherMachine({ setup, host }: CheckInput, name: string): boolean {
  if (setup.machine.platform === 'win32') return name.startsWith('/');
  const [top] = /^\/(?:(?:Users|home)\/[^/]+|Applications|opt\/homebrew)(?=\/)/.exec(name) ?? [];
  return /^[a-z]:[\\/]/i.test(name) || (top !== undefined && host.kindOf(top) === 'missing');
}

function isMissing(input: CheckInput, program: Program, word: string): boolean {
  const { setup, host } = input;
  if (!/[\\/]/.test(word)) return !program.hasOwnPath && host.findProgram(word) === undefined;
  const path = program.inShell ? withHome(input, word) : word;
  // A relative path depends on the folder that Codex is started in.
  if (!pathsOn(setup.machine.platform).isAbsolute(path)) return /^[a-z]:[\\/]/i.test(path);
  const endings = setup.machine.platform === 'win32' ? ['', '.exe', '.cmd', '.bat'] : [''];
  return !isHomeRelative(path) && endings.every((ending) => host.kindOf(path + ending) === 'missing');
}

/** The first file that the program needs and this machine lacks. */
export function missingProgram(input: CheckInput, program: Program): ProgramFault | undefined {
  const position = filePositions(program).find((index) => isMissing(input, program, program.words[index] ?? ''));
  const name = program.words[position ?? -1];
  if (position === undefined || !name) return undefined;
  const path = program.pathOf(position);
  const cause = shown(path, program.inShell ? name.replace(HOME, '~') : name);
  const found = {
    id: 'missing-program',
    path,
    message: `${program.title} runs ${cause}, which is not on this machine.`,
    restsOn: 'machine',
    cause,
  } as const;
  return isForAnotherMachine(input, name)
    ? { ...found, impact: 'advice', remedy: 'That is fine if the line is meant for another one.' }
    : { ...found, impact: 'ignored', remedy: 'Install it, or correct the path.' };
}

/** A path that only a shell would understand, with the value that means the same to Codex. */
export function unexpandedHome(input: CheckInput, program: Program): (ProgramFault & { meant: string }) | undefined {
  const position = filePositions(program).find((index) => startsAtHome(program.words[index] ?? ''));
  const word = program.words[position ?? -1];
  if (position === undefined || word === undefined) return undefined;
  return {
    id: 'unexpanded-variable',
    impact: 'ignored',
    path: program.pathOf(position),
    message: `${program.title} runs ${shown(program.pathOf(position), word)}, and Codex does not expand ${HOME.exec(word)?.[0]} there.`,
    remedy: 'Write the whole path out.',
    meant: withHome(input, word),
  };
}
