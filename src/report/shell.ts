import { quote } from 'shlex';
import { printable } from './line.ts';

/** `powershell` is the 5.1 that comes with Windows, and `pwsh` is PowerShell 7. */
type Shell = 'posix' | 'cmd' | 'powershell' | 'pwsh';

/**
 * Guesses the user's shell from the environment. PowerShell adds `.CPL` to PATHEXT, and version 7 adds its own folders
 * to PSModulePath. Both variables are inherited, so this works even when npx starts us through cmd.
 */
export function usersShell(platform = process.platform, env = process.env): Shell {
  if (platform !== 'win32' || env.MSYSTEM || env.SHELL?.startsWith('/')) return 'posix';
  if (!/\.CPL\b/i.test(env.PATHEXT ?? '')) return 'cmd';
  return /\\PowerShell\\(\d[^\\]*\\)?Modules/i.test(env.PSModulePath ?? '') ? 'pwsh' : 'powershell';
}

/** Quotes a word for a POSIX shell. Control characters are written as escapes inside `$'…'`. */
function forPosix(word: string): string {
  return printable(word) === word ? quote(word) : `$'${printable(word.replace(/[\\']/g, '\\$&'))}'`;
}

/** Quotes a word for a Windows program's own argument parser. An inner quote is doubled, which cmd also accepts. */
function forProgram(word: string): string {
  return `"${word.replace(/(\\+)(?="|$)/g, '$1$1').replaceAll('"', '""')}"`;
}

/** Quotes a word for cmd. Each `%` goes outside the quotes, so that cmd does not expand `%NAME%`. */
function forCmd(word: string): string {
  const pieces = printable(word).split('%');
  return pieces.map((piece) => piece && forProgram(piece)).join('%') || '""';
}

/** Quotes a word for PowerShell 7. Curly quotes are escaped too, since PowerShell treats them as plain ones. */
function forPwsh(word: string): string {
  if (printable(word) === word) return `'${word.replace(/['‘-‛]/g, '$&$&')}'`;
  const spell = (sign: string): string => (printable(sign) === sign ? sign : `$([char]${sign.charCodeAt(0)})`);
  return `"${[...word.replace(/[`$"“-„]/g, '`$&')].map(spell).join('')}"`;
}

/** Quotes a word for PowerShell 5.1, which passes words to programs without escaping them and drops empty ones. */
function forPowershell(word: string): string {
  return forPwsh(/^$|"|\s.*\\$/s.test(word) ? forProgram(word) : word);
}

/** Words that need no quotes on Windows. A leading dash is safe in PowerShell only as `--flag` or `-f`. */
const PLAIN_ON_WINDOWS = /^(?!-(?!-\w|\w$))[\w.:\\/=-]+$/;
/** Matches words that mean the same to cmd and PowerShell in double quotes, so a wrong guess of shell is harmless. */
const HARMLESS_ON_WINDOWS = /^[\w.:\\/=*?~ ,+@[\]{}-]+(?<!\\)$/;

const WINDOWS_QUOTING = { cmd: forCmd, powershell: forPowershell, pwsh: forPwsh };

function quoteWord(word: string, shell: Shell): string {
  if (shell === 'posix') return forPosix(word);
  if (PLAIN_ON_WINDOWS.test(word)) return word;
  return HARMLESS_ON_WINDOWS.test(word) ? `"${word}"` : WINDOWS_QUOTING[shell](word);
}

export function shellCommand(words: readonly string[], shell = usersShell()): string {
  return words.map((word) => quoteWord(word, shell)).join(' ');
}

/** Joins commands into a line that stops at the first failure. PowerShell 5.1 has no `&&`, so it gets nested `if`s. */
export function shellSequence(commands: readonly string[], shell = usersShell()): string {
  if (shell !== 'powershell' || commands.length === 0) return commands.join(' && ');
  return commands.reduceRight((rest, command) => `${command}; if ($?) { ${rest} }`);
}
