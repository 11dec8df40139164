import { formatRule } from './edit.ts';
import type { PlainRule } from './parse.ts';
import { programName } from './rule.ts';

const LONGEST_GENERAL_PATTERN = 5;
/** A message or a script, a temp file, a commit, or the number of an issue or a process. */
const OF_ONE_OCCASION = /\s|^\/(private\/)?(tmp|var\/folders)\/|^[\da-f]{7,40}$|^\d{3,}$/;

/** Codex matches a line that it cannot split as three words: the shell, its flag and the whole line. */
export function isWholeLine({ pattern: [program, flag, ...rest] }: PlainRule): boolean {
  return (
    rest.length === 1 && /^(-l?c|-Command)$/.test(flag?.[0] ?? '') && /sh|shell/.test(programName(program?.[0] ?? ''))
  );
}

/** Whether "don't ask again" wrote this rule, for a command that is unlikely to come again. */
export function isOneOff(text: string, rule: PlainRule): boolean {
  const { pattern, start, end } = rule;
  const isSpecific =
    pattern.length > LONGEST_GENERAL_PATTERN ||
    isWholeLine(rule) ||
    pattern.slice(1).some(([word = '']) => OF_ONE_OCCASION.test(word));
  if (!isSpecific) return false;
  // A comment on its line shows that someone meant to keep it.
  const isUntouched =
    /^\r?\n|^$/.test(text.slice(end, end + 2)) && text.slice(start, end) === formatRule(pattern, 'allow');
  return isUntouched && pattern.every((words) => words.length === 1);
}
