import { STRUCTURE_TOKENS } from '../../toml/limits.ts';
import { leavesOf, stringAt } from '../../toml/values.ts';
import { isScript, relativeName } from '../core/config/files.ts';
import { configFile } from '../core/config/setup.ts';
import { COMMAND_KEYS } from '../core/keys/hooks.ts';
import type { Machine } from '../core/machine.ts';
import { hooksIn } from '../subjects/hooks/index.ts';
import { settingsFile } from './settings.ts';

/** Placeholders that `apply` replaces with paths. `~` would not do, since Codex expands it in only a few settings. */
const HOME_MARK = '{{codex-setup.home}}';
const CODEX_HOME_MARK = '{{codex-setup.codex-home}}';

/** A regex for an old path, and the new path. The regex's group captures the quote in `"$HOME"/x`, which is kept. */
export type PathMove = readonly [spelling: RegExp, path: string];

const escaped = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

/** A regex source that matches a punctuation character, bare or escaped: `$`, `\$`, `\\\"` or `'\''`. */
const signPattern = (sign: string): string =>
  sign === "'" ? String.raw`(?:'\\{1,2}''|'\\?"'\\?"'|\\{0,2}')` : String.raw`\\{0,3}${escaped(sign)}`;

/** A regex source that matches `path` with `/`, `\` or `\\` as its separator, and with any escaping. */
const pathPattern = (path: string): string =>
  path.replace(/[\\/]|[^\w\P{ASCII}]/gu, (sign) => {
    if (/[\\/]/.test(sign)) return '(?:/|\\\\{1,2})';
    return /[ "$&'()`]/.test(sign) ? signPattern(sign) : escaped(sign);
  });

/** Matches only a whole path, so that `/home/al` matches neither `/home/alice` nor `/mnt/home/al`. */
const whole = (pattern: string): RegExp => new RegExp(`(?<![\\w.~}])(?:${pattern})(?![\\w-]|\\.\\w)`, 'g');

const spellingOf = (path: string): RegExp => whole(pathPattern(path));

const HOME_WORDS = '~|\\$HOME|\\$\\{HOME\\}';

/** Matches each way to write the path `name` in the home folder: with `~`, with `$HOME` or in full. */
export function spellingsOf({ home }: Machine, name: string): RegExp {
  return whole(`(?:${HOME_WORDS}|${pathPattern(home)})(\\\\?"|)${pathPattern(`/${name}`)}`);
}

/** Replaces this machine's home folder and Codex's home in the text with placeholders. */
export function withMarks(text: string, { home, codexHome, realCodexHome = codexHome }: Machine): string {
  const moves = [
    [codexHome, CODEX_HOME_MARK],
    [realCodexHome, CODEX_HOME_MARK],
    [home, HOME_MARK],
  ] as const;
  return moves
    .filter(([folder]) => /[^\\/:]{2}/.test(folder))
    .reduce((current, [folder, mark]) => current.replace(spellingOf(folder), mark), text);
}

/** Maps an export's placeholders to this machine's paths. `wasAt` is the exporter's Codex home, such as `.codex`. */
export function movesTo(machine: Machine, wasAt?: string): PathMove[] {
  const hasMoved = wasAt && wasAt !== relativeName(machine, machine.home, machine.codexHome);
  return [
    ...(hasMoved ? [[spellingsOf({ ...machine, home: HOME_MARK }, wasAt), machine.codexHome] as const] : []),
    [new RegExp(`${escaped(CODEX_HOME_MARK)}()`, 'g'), machine.codexHome],
    [new RegExp(`${escaped(HOME_MARK)}()`, 'g'), machine.home],
  ];
}

/** If the last line of `before` has an unclosed quote, returns the text from that quote on. Otherwise returns ''. */
function openQuote(before: string): string {
  const line = before.slice(before.lastIndexOf('\n') + 1);
  return [...line.matchAll(/\\.|'[^']*'|"(?:[^"\\]|\\.)*"|(["'].*)/g)].at(-1)?.[1] ?? '';
}

/** Quotes a path for a shell. `before` is the text that precedes the path, and may have opened a quote already. */
function forShell(path: string, before: string): string {
  if (/^[\w/\\:.@+-]*$/.test(path)) return path;
  const open = openQuote(before);
  // The argument of `sh -c` is read by a second shell, so a path in it is quoted twice.
  const word = open && /sh -\w*c $/.test(before.slice(0, -open.length)) ? forShell(path, open.slice(1)) : path;
  if (open.startsWith("'")) return word.replaceAll("'", "'\\''");
  const inQuotes = word.replace(word === path ? /["$`]/g : /["$`\\]/g, '\\$&');
  return open ? inQuotes : `"${inQuotes}"`;
}

/** Escapes a path if it is inside a Python or JavaScript string. `before` is the text that precedes the path. */
function forString(path: string, before: string): string {
  const [quote] = openQuote(before);
  return quote ? path.replaceAll('\\', '/').replaceAll(quote, `\\${quote}`) : path;
}

function moved(text: string, moves: readonly PathMove[], spell: typeof forShell = (path) => path): string {
  return moves.reduce(
    (current, [spelling, path]) =>
      current.replace(spelling, (_, quote, at) => spell(path, current.slice(0, at)) + quote),
    text,
  );
}

/** The value of a quoted string in TOML, JSON or a rules file. */
function stringIn(token: string): string | undefined {
  try {
    return stringAt(JSON.parse(token), []);
  } catch {
    return stringAt(configFile('', `text = ${token}`).doc.data, ['text']);
  }
}

/** Replaces paths in a file. A new path is escaped as needed if it is inside a string or a shell command. */
export function withMoves(name: string, text: string, moves: readonly PathMove[]): string {
  if (moved(text, moves) === text) return text;
  if (/\.(ba|z)?sh$/.test(name) || /^#!.*\b(ba|z|da)?sh\b/.test(text)) return moved(text, moves, forShell);
  if (!/\.(toml|json|rules)$/.test(name))
    return moved(text, moves, isScript(name, text) && !/\.(ps1|cmd|bat)$/i.test(name) ? forString : undefined);
  const { data } = settingsFile(name, text).doc;
  const shellLines = [
    ...hooksIn(data).flatMap(({ handler }) => COMMAND_KEYS.map((key) => handler[key])),
    ...leavesOf(data).flatMap(({ value }) =>
      Array.isArray(value) ? value.filter((_, index) => /^-l?c$/.test(stringAt(value, [index - 1]) ?? '')) : [],
    ),
  ];
  return text.replace(new RegExp(STRUCTURE_TOKENS, 'g'), (token) => {
    const plain = moved(token, moves);
    const value = plain === token ? undefined : stringIn(token);
    if (value === undefined) return plain;
    const wanted = moved(value, moves, shellLines.includes(value) ? forShell : undefined);
    return stringIn(plain) === wanted ? plain : JSON.stringify(wanted);
  });
}

/** Finds the paths in a text that lie in the user's home or Codex's home, and returns them as absolute paths. */
export function pathsSpeltIn(text: string, { home, codexHome }: Machine): string[] {
  const roots = `(?<codex>\\$CODEX_HOME|\\$\\{CODEX_HOME(?::-[^{}\\n]{1,200})?\\}|${pathPattern(codexHome)})|${HOME_WORDS}|${pathPattern(home)}`;
  // Skip a path after `>`. A file that is only written to, such as a log, need not be exported.
  const start = `(?<![\\w.]|> ?["']?)(?:${roots})["']?`;
  // A path may contain spaces, so match it twice: up to the first space, and up to a quote or the end of the line.
  return ['[^\\s"\'`;|&<>(),:]*[^\\s"\'`;|&<>(),:.]', '[^\\n"\'`]{1,300}'].flatMap((tail) =>
    [...text.matchAll(new RegExp(`${start}(?<tail>[\\\\/]${tail})`, 'g'))].map(
      ({ groups }) => (groups?.codex ? codexHome : home) + groups?.tail?.replace(/\\+/g, '/'),
    ),
  );
}
