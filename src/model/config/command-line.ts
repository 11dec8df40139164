import { split } from 'shlex';

const SHELL_SYNTAX = /[|&;<>`\\\n]|\$\(|^\w+=/;

/**
 * The words of a command line that was written where Codex takes a program or a list. Undefined when the meaning is
 * not plain: the line needs a shell, or it may be one path with a space in it.
 */
export function plainWords(line: string): string[] | undefined {
  if (SHELL_SYNTAX.test(line) || !/^([^'"]|'[^']*'|"[^"]*")*$/.test(line)) return undefined;
  const words = split(line.replaceAll('#', '\\#'));
  const [first = '', second = '-'] = words;
  const isPlain = /^\s*['"]/.test(line) || !first.includes('/') || /^([-/~$]|\.\/)/.test(second);
  return isPlain && words.length > 0 && !words.some((word) => word.includes('\\')) ? words : undefined;
}
