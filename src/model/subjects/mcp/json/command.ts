import { split } from 'shlex';
import { newTable, type TomlTable } from '../../../../toml/values.ts';
import { ENV_VARS } from '../../../core/keys/mcp.ts';
import { isHomeRelative, type Machine, pathsOn, resolvePath } from '../../../core/machine.ts';
import { isSecretName } from '../../../core/secrets/names.ts';
import { CONTAINER_RUNNER, variableFor } from '../../../core/secrets/stand-ins.ts';

/** A variable such as `${TOKEN}` in a server's JSON. Other agents expand it, but Codex reads it as plain text. */
interface Reference {
  variable: string;
  /** What `${NAME:-fallback}` gives while the variable is unset. */
  fallback?: string;
  /** Set for a placeholder such as `<token>` or an input such as `${input:key}`. We then invent the variable's name. */
  isBlank?: true;
}

/** A part of a value: plain text, or a variable. */
export type Piece = string | Reference;

/** Thrown for a server that Codex cannot express. The message is a clause that says why, and quotes no value. */
export class UnsupportedServer extends Error {}

/** Matches `${…}` anywhere, and Gemini CLI's `$NAME` at the start of a value or after `Bearer ` or `--flag=`. */
const MARKED = /(\$\{[^{}]*\}|(?<=^|^\w+ |^[\w-]+=)\$[A-Z_][A-Z\d_]*(?=$|\/))/;
/** Matches a README's placeholder for an API key: `<token>`, `YOUR_API_KEY`, `your-key-here`, `sk-...`. */
const BLANK =
  /^(\w+ |[\w-]+=)?(<[\w .-]+>|(?:[a-z]{2,4}[-_])?(?:\.{3}|…|x{4,}|(?:your|insert|replace|paste)(?:[-_ ][a-z]+)+))$/i;

const PROJECT_FOLDER = /^(workspaceFolder|workspaceRoot|cwd|CLAUDE_PROJECT_DIR)$/;
const HOME_FOLDER = /^(userHome|(env:)?(HOME|USERPROFILE))$/;
/** Variables that only the other agent or its editor defines. Codex has no equivalent for them. */
const PRIVATE = /^(CLAUDE_PLUGIN_\w+|extensionPath|workspace\w+|file[A-Z]\w*|file|__dirname)$/;

/** `$PWD` replaces `${workspaceFolder}` and the like, since Codex starts a server in the session's folder. */
const WORKING_FOLDER = 'PWD';

function pieceFor(marked: string, machine: Machine): Piece {
  const [, name = '', fallback] = /^\$\{?(.*?)(?::-(.*?))?\}?$/s.exec(marked) ?? [];
  if (HOME_FOLDER.test(name)) return machine.home;
  if (name === '/' || name === 'pathSeparator') return pathsOn(machine.platform).sep;
  if (PROJECT_FOLDER.test(name)) return { variable: WORKING_FOLDER };
  const [, input] = /^input:(.+)$/.exec(name) ?? [];
  if (input) return { variable: variableFor(input), isBlank: true };
  const [, variable] = /^(?:env:)?([A-Za-z_]\w*)$/.exec(name) ?? [];
  if (variable && !PRIVATE.test(name)) return fallback ? { variable, fallback } : { variable };
  throw new UnsupportedServer(`Codex has nothing like \${${/^\w*:?/.exec(name)?.[0].replace(/:$/, ':…')}}`);
}

/** Splits a value into text and variables. A placeholder such as `<token>` becomes the variable `blankName`. */
export function piecesOf(text: string, machine: Machine, blankName?: string): Piece[] {
  const [, start = '', blank] = BLANK.exec(text) ?? [];
  const pieces: Piece[] =
    blank && blankName
      ? [start, { variable: blankName, isBlank: true }]
      : text.split(MARKED).map((part, index) => (index % 2 === 0 ? part : pieceFor(part, machine)));
  return pieces.filter((piece) => piece !== '');
}

export const referencesIn = (pieces: Piece[]): Reference[] => pieces.filter((piece) => typeof piece !== 'string');

/** The pieces joined as one text, or undefined if any of them is a variable. */
export function literalText(pieces: Piece[]): string | undefined {
  return referencesIn(pieces).length === 0 ? pieces.join('') : undefined;
}

/** Replaces each variable that has a default with that default. */
export const withFallbacks = (pieces: Piece[]): Piece[] =>
  pieces.map((piece) => (typeof piece === 'string' ? piece : (piece.fallback ?? piece)));

/** Writes the project's folder as `.`, since Codex starts a server there. */
const withDot = (piece: Piece): Piece => (typeof piece !== 'string' && piece.variable === WORKING_FOLDER ? '.' : piece);

const withHome = (path: string, machine: Machine) => (isHomeRelative(path) ? resolvePath(machine, '/', path) : path);

/** Matches a placeholder in a URL or an argument, which only the user can fill in. */
export const TO_FILL_IN = /<[\w .-]+>|\b(your|YOUR)[-_][A-Za-z]|(^|\/)path\/to(\/|$)/;

/** An MCP server from another agent's JSON, converted to Codex's format. */
export interface ConvertedServer {
  /** The contents of `[mcp_servers.NAME]`. Any secret that was written in the JSON is still here, unmasked. */
  table: TomlTable;
  /** The environment variables that the user must set before starting Codex. */
  variables: string[];
  /** How the server differs from the JSON. Each note follows the server's name, as in "docs starts through sh…". */
  notes: string[];
}

const SHELL = /(^|[\\/])(sh|bash|zsh|dash)$/;
/** The variables that every server gets, even if `env_vars` does not list them. */
const ALWAYS_PASSED = ['HOME', 'PATH', 'LANG', 'TERM', 'TMPDIR', 'USER', 'LOGNAME', 'SHELL', WORKING_FOLDER];

/** Splits a `command` that is a whole command line, which Cursor allows and Codex does not. */
function splitProgram([given = '', ...args]: string[]): string[] {
  const program = given.trim();
  if (args.length > 0 || !/^[\w.-]+ /.test(program)) return [program, ...args];
  try {
    return split(program.replaceAll('\\', '\\\\'));
  } catch {
    throw new UnsupportedServer('a quote in its command is never closed');
  }
}

/** The variables that the program expands by itself in `words[index]`, as `sh -c` and `docker -e` do. */
function readsItself(words: readonly string[], index: number): string[] | undefined {
  const [program = '', flag = '', word = ''] = [words[0], words[index - 1], words[index]];
  if (CONTAINER_RUNNER.test(program) && /^(-e|--env)$/.test(flag) && /^\w+$/.test(word)) return [word];
  const isScript = SHELL.test(program) && /^-\w*c$/.test(flag);
  const isHeader = flag === '--header' && words.some((other) => /^mcp-remote(@|$)/.test(other));
  if (!(isScript || isHeader) || /\$\{(?![A-Z_][A-Z\d_]*(\}|:-))/.test(word)) return undefined;
  const names = [...word.matchAll(/\$\{?([A-Z_][A-Z\d_]*)/g)].map(([, name = '']) => name);
  return names.length > 0 ? names.filter((name) => !word.includes(`${name}=`)) : undefined;
}

const escaped = (text: string): string => text.replace(/[\\"$`]/g, '\\$&');

function inShell(piece: Piece): string {
  if (typeof piece === 'string') return escaped(piece);
  const { variable, fallback } = piece;
  if (fallback === undefined) return `\${${variable}}`;
  return `\${${variable}:-${/['"\\]/.test(fallback) ? `"${escaped(fallback)}"` : escaped(fallback)}}`;
}

const inQuotes = (pieces: Piece[]): string => `"${pieces.map(inShell).join('')}"`;

/**
 * Wraps a server's command in `sh -c`, so that the shell expands its variables. Words with no variable stay separate
 * arguments, outside the script. That way `abc` in `--token abc` is still recognised as a secret and masked.
 */
function shellWords(words: Piece[][], assignments: [string, Piece[]][]): string[] {
  const plain: string[] = [];
  const spelt = words.map((pieces, index) => {
    const text = literalText(pieces);
    // For `--token $X`, put the flag in the shell script together with `$X`, instead of passing it as an argument.
    if (/^-[\w-]+$/.test(text ?? '') && referencesIn(words[index + 1] ?? []).length > 0) return text;
    return text === undefined ? inQuotes(pieces) : `"\${${plain.push(text)}}"`;
  });
  const startsPlain = plain.every((_, index) => spelt[index] === `"\${${index + 1}}"`);
  const run = startsPlain ? ['"$@"', ...spelt.slice(plain.length)] : spelt;
  const variables = assignments.map(([name, pieces]) => `${name}=${inQuotes(pieces)}`);
  const exported = variables.length > 0 ? `export ${variables.join(' ')}; ` : '';
  return ['sh', '-c', `${exported}exec ${run.join(' ')}`, 'sh', ...plain];
}

/** Converts a server that runs a command. Codex expands no variables, so `${X}` may need an `sh -c` wrapper. */
export function commandKeys(name: string, given: string[], env: [string, string][], cwd: string, machine: Machine) {
  const [program = '', ...args] = splitProgram(given);
  const words = [withHome(program, machine), ...args];
  const passed = words.flatMap((_, index) => readsItself(words, index) ?? []);
  const folder = literalText(piecesOf(cwd, machine).map((piece, index) => (index === 0 ? withDot(piece) : piece)));
  if (folder === undefined) throw new UnsupportedServer('Codex fills in no variable in its cwd');
  // No Windows shell expands variables safely, so on Windows we write a variable's default in its place. The project
  // folder is written as `.`.
  const hasShell = machine.platform !== 'win32';
  const notes: string[] = [];
  const read = (text: string, blankName?: string): Piece[] => {
    const pieces = piecesOf(text, machine, blankName);
    if (folder !== '.' && referencesIn(pieces).some(({ variable }) => variable === WORKING_FOLDER))
      throw new UnsupportedServer("Codex cannot tell the project's folder to a server that has a cwd of its own");
    if (hasShell) return pieces;
    for (const { variable, fallback } of referencesIn(pieces))
      if (fallback) notes.push(`has the default of ${variable}, which Codex cannot fill in`);
    return withFallbacks(pieces).map(withDot);
  };
  const command = words.map((word, index): Piece[] => {
    if (readsItself(words, index)) return [word];
    const label = /^([\w-]+)=/.exec(word)?.[1] ?? words[index - 1] ?? '';
    return read(word, isSecretName(label) ? variableFor(name, label) : undefined);
  });

  const fixed = newTable();
  const assignments: [string, Piece[]][] = [];
  for (const [variable, text] of env) {
    const pieces = read(text, variable);
    const [source] = referencesIn(pieces);
    if (!source) fixed[variable] = pieces.join('');
    else if (pieces.length === 1 && (source.isBlank || (source.variable === variable && !source.fallback)))
      passed.push(variable);
    else if (!hasShell) {
      passed.push(variable);
      notes.push(`gets ${variable} as you set it, since Codex cannot make it from ${source.variable}`);
    } else if (/^[A-Za-z_]\w*$/.test(variable)) assignments.push([variable, pieces]);
    else throw new UnsupportedServer('a shell cannot set a variable with such a name as it has in env');
  }

  const references = referencesIn([...command, ...assignments.map(([, pieces]) => pieces)].flat());
  const [first] = references;
  if (first && !hasShell) throw new UnsupportedServer(`Codex cannot fill in ${first.variable} in an argument`);
  if (first) notes.push('starts through sh, since Codex itself fills in no variable');
  const line = first ? shellWords(command, assignments) : command.map((pieces) => pieces.join(''));
  if (line.some((word) => TO_FILL_IN.test(word))) notes.push('has a blank in its command that you need to fill in');

  const isWanted = (variable: string): boolean => !(variable in fixed) && !ALWAYS_PASSED.includes(variable);
  const namesOf = (used: Reference[]) => [...new Set([...passed, ...used.map((one) => one.variable)])].filter(isWanted);
  const [run = '', ...rest] = line;
  const place = folder === '.' ? '' : withHome(folder, machine);
  const table = { command: run, args: rest, cwd: place, [ENV_VARS]: namesOf(references), env: fixed };
  return { table, variables: namesOf(references.filter(({ fallback }) => !fallback)), notes };
}
