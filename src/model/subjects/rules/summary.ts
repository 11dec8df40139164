import type { Resolution } from '../../config/resolve.ts';
import { shortPath } from '../../paths.ts';
import { counted, listOf } from '../../words.ts';
import { rulesInEffect, voidsAllows } from './files.ts';
import { overriderAmong, type Rule } from './rule.ts';
import { describePattern } from './words.ts';

const MAX_NAMED = 3;

/** The shortest patterns are the widest, so those are named. */
function named(rules: readonly Rule[]): string {
  const widest = rules.toSorted((a, b) => a.pattern.length - b.pattern.length).slice(0, MAX_NAMED);
  const shown = widest.map(({ pattern }) => describePattern(pattern.map((words) => few(words))));
  return listOf([...shown, ...(rules.length > MAX_NAMED ? [`${rules.length - MAX_NAMED} more`] : [])]);
}

const few = (words: readonly string[]): readonly string[] =>
  words.length > MAX_NAMED ? [...words.slice(0, MAX_NAMED), '…'] : words;

/** The rules in effect, as labelled rows for a summary of access. With no rules there are no rows. */
export function ruleRows(resolution: Resolution): [label: string, text: string][] {
  const { rules, required, computing, broken } = rulesInEffect(resolution);
  const { setup, access } = resolution;
  const holding = broken ? required : rules;
  const overriderOf = overriderAmong(holding);
  const allowed = holding.filter((rule) => rule.decision === 'allow' && !overriderOf(rule));
  const isVoided = voidsAllows(resolution);
  const counts = [
    [allowed.length, 'allow'],
    [holding.filter(({ decision }) => decision === 'prompt').length, 'ask'],
    [holding.filter(({ decision }) => decision === 'forbidden').length, 'forbid'],
  ].flatMap(([count, verb]) => (count ? `${count} ${verb}` : []));
  const names = computing.map(({ path }) => shortPath(setup.machine, path));
  const clauses = [
    counts.join(', '),
    broken && `${shortPath(setup.machine, broken.path)} is broken, so no rules file counts`,
    !broken && names.length > 0 && `${listOf(names)} can compute more, which may leave the sandbox`,
    isVoided &&
      allowed.length > 0 &&
      `a deny rule voids ${counted(allowed.length, 'allow')}: ${named(allowed)} cannot leave the sandbox`,
  ].filter(Boolean);
  const leaves = access.sandboxed && !isVoided && allowed.length > 0;
  const rows: [string, string][] = leaves ? [['Outside', `no sandbox and no question for ${named(allowed)}`]] : [];
  return clauses.length > 0 ? [...rows, ['Rules', clauses.join('; ')]] : rows;
}
