import { type KeyPath, type TomlTable, valueAt } from '../../../toml/values.ts';
import { inCodexHome, isHomeRelative, pathsOn, resolvePath } from '../machine.ts';
import { type CheckInput, defineCheck, type Remark } from './check.ts';
import { UNEXPANDED_VARIABLE } from './common.ts';
import { shortValue } from './fixes.ts';

/** A program that a config tells Codex to run. The checks only look for it, and never run it. */
export interface Program {
  /** What runs the program, such as "This hook". Messages start with this text. */
  title: string;
  /** The program and its arguments. Shell lines are cut off at the first word that the shell might expand. */
  words: string[];
  /** The config key that holds the word at this position in `words`. */
  pathOf(position: number): KeyPath;
  /** Set if a shell runs the program, and so expands `~` and `$HOME`. Codex itself does not expand them. */
  inShell?: true;
  /** Whether the config sets a PATH for the program. If so, the program need not be on codex-setup's own PATH. */
  hasOwnPath?: boolean;
}

/** A fault with the key that it is about. The file and line are added later. */
export type KeyFault = Remark<'ignored' | 'advice' | 'fatal'> & { path: KeyPath };

export const MISSING_PROGRAM = defineCheck('missing-program', ['ignored', 'advice', 'fatal'], {
  stage: 'doctor',
  codexDoes:
    "Cannot run a hook, `notify`, a server or a provider's helper, since the program or its script is missing, or is not executable. A note when the path is another machine's, and an error for a `required` server",
});

export const UNSET_VARIABLE = defineCheck('unset-variable', ['ignored', 'fatal'], {
  stage: 'doctor',
  codexDoes: "Cannot sign in, since the variable is neither in your shell nor in `.env` in Codex's home",
});

/** Reads the `command` and `args` of the table at `path`. */
export function programIn(title: string, data: TomlTable, path: string[]): Program | undefined {
  const [command, args] = ['command', 'args'].map((key) => valueAt(data, [...path, key]));
  if (typeof command !== 'string') return undefined;
  const words = [command, ...(Array.isArray(args) ? args : []).map((word) => (typeof word === 'string' ? word : ''))];
  return { title, words, pathOf: (position) => [...path, ...(position === 0 ? ['command'] : ['args', position - 1])] };
}

const INTERPRETER = /(^|[\\/])((ba|z|da)?sh|node|bun|python[\d.]*|ruby|perl|pwsh|osascript)(\.exe)?$/;
const HOME = /^(~|\$HOME|\$\{HOME\})(?=[\\/]|$)/;

/** The indexes of the words that must be files: [0] for a program, or [0, 1] for a line like `node ./server.js`. */
function filePositions({ words: [program = '', script] }: Program): number[] {
  return INTERPRETER.test(program) && script !== undefined && /^[^-].*[\\/]/.test(script) ? [0, 1] : [0];
}

export const startsAtHome = (word: string): boolean => HOME.test(word);

/** Expands a leading `~` or `$HOME`, as a shell would. */
export function withHome({ setup }: CheckInput, word: string): string {
  return startsAtHome(word) ? resolvePath(setup.machine, '/', word.replace(HOME, '~')) : word;
}

/** Whether a path seems meant for another machine, such as `C:\x` on Linux, or `/Users/ann/x` with no such user. */
function isForAnotherMachine({ setup, host }: CheckInput, name: string): boolean {
  if (setup.machine.platform === 'win32') return name.startsWith('/');
  const [top] = /^\/(?:(?:Users|home)\/[^/]+|Applications|opt\/homebrew)(?=\/)/.exec(name) ?? [];
  return /^[a-z]:[\\/]/i.test(name) || (top !== undefined && host.kindOf(top) === 'missing');
}

function isMissing(input: CheckInput, program: Program, word: string): boolean {
  const { setup, host } = input;
  if (!/[\\/]/.test(word)) return !program.hasOwnPath && host.findProgram(word) === undefined;
  const path = program.inShell ? withHome(input, word) : word;
  // A relative path cannot be checked, since it depends on the folder that Codex is started in.
  if (!pathsOn(setup.machine.platform).isAbsolute(path)) return /^[a-z]:[\\/]/i.test(path);
  const endings = setup.machine.platform === 'win32' ? ['', '.exe', '.cmd', '.bat'] : [''];
  return !isHomeRelative(path) && endings.every((ending) => host.kindOf(path + ending) === 'missing');
}

/** Whether the program's file exists but is not executable. A hook's relative path starts at the project root. */
function isNotExecutable(input: CheckInput, { words: [word = ''], inShell }: Program): boolean {
  const { setup, host } = input;
  const file = inShell ? resolvePath(setup.machine, setup.project.root, withHome(input, word)) : word;
  return word.includes('/') && file.startsWith('/') && host.kindOf(file) === 'file' && !host.findProgram(file);
}

/** Reports a program that is missing or not executable, or a missing script, as in `node ./gone.js`. */
export function missingProgram(input: CheckInput, program: Program): KeyFault | undefined {
  const missing = filePositions(program).find((index) => isMissing(input, program, program.words[index] ?? ''));
  const name = program.words[missing ?? 0];
  if (!name || (missing === undefined && !isNotExecutable(input, program))) return undefined;
  const path = program.pathOf(missing ?? 0);
  const cause = shortValue(path, program.inShell ? name.replace(HOME, '~') : name);
  const message = `${program.title} runs ${cause}, which is not ${missing === undefined ? 'executable' : 'on this machine'}.`;
  const found = { check: MISSING_PROGRAM, path, message, restsOn: 'machine', cause } as const;
  if (missing === undefined) return { ...found, remedy: 'Run chmod +x on it.' };
  return isForAnotherMachine(input, name)
    ? { ...found, impact: 'advice', remedy: 'That is fine if the line is meant for another one.' }
    : { ...found, remedy: 'Install it, or correct the path.' };
}

/** Reports a program's path that starts with `~` or `$HOME`, which Codex does not expand. `meant` is the full path. */
export function unexpandedHome(input: CheckInput, program: Program): (KeyFault & { meant: string }) | undefined {
  const position = filePositions(program).find((index) => startsAtHome(program.words[index] ?? ''));
  const word = program.words[position ?? -1];
  if (position === undefined || word === undefined) return undefined;
  return {
    check: UNEXPANDED_VARIABLE,
    path: program.pathOf(position),
    message: `${program.title} runs ${shortValue(program.pathOf(position), word)}, and Codex does not expand ${HOME.exec(word)?.[0]} there.`,
    remedy: 'Write the whole path out.',
    meant: withHome(input, word),
  };
}

/**
 * Reports a variable that is set neither in this shell nor in `.env` in Codex's home. `outcome` says what fails without
 * the variable. This is only a warning, since Codex may be started from another shell.
 */
export function unsetVariable(input: CheckInput, path: KeyPath, name: string | undefined, outcome: string) {
  const { setup, host } = input;
  if (name === undefined || !/^[A-Za-z_]\w*$/.test(name) || host.hasVariable(name)) return undefined;
  const saved = host.textOf(inCodexHome(setup.machine, '.env')) ?? '';
  if (new RegExp(`^\\s*(export\\s+)?${name}\\s*=`, 'm').test(saved)) return undefined;
  const message = `${outcome}: the variable ${name} is not set in this shell.`;
  const remedy = 'Set it where you start Codex.';
  return { check: UNSET_VARIABLE, path, message, remedy, restsOn: 'machine', cause: name } satisfies KeyFault;
}
