import type { Resolution } from '../../core/config/resolve.ts';
import { shortPath } from '../../core/machine.ts';
import { listOf, shortListOf } from '../../core/words.ts';
import { isHarmless } from './allow-risk.ts';
import { type RulesInEffect, rulesInEffect, voidsAllows } from './files.ts';
import { countByDecision, describePattern, expandPattern, patternOf, RULE_VERBS, type Rule } from './rule.ts';

/** Lists up to `limit` of the commands that the rules match. Short patterns come first, as they match the most. */
export function nameCommands(rules: readonly Rule[], limit: number): string {
  const widest = rules.toSorted((a, b) => a.pattern.length - b.pattern.length).slice(0, limit);
  const shown = widest.flatMap(({ pattern }) => expandPattern(pattern, limit)).slice(0, limit);
  const total = rules.reduce((sum, { pattern }) => sum + pattern.reduce((count, words) => count * words.length, 1), 0);
  const names = shown.map((words) => describePattern(patternOf(words)));
  return shortListOf(names, limit, total);
}

/** The rules that have an effect. A broken file leaves only the administrator's, and an overridden rule is left out. */
const holdingRules = ({ rules, required, broken, overriderOf }: RulesInEffect): Rule[] =>
  broken ? required : rules.filter((rule) => !overriderOf(rule));

/** The allow rules whose commands run outside the sandbox, where they could read a file that the sandbox hides. */
export function unsandboxedRules(resolution: Resolution): Rule[] {
  if (!resolution.access.sandboxed) return [];
  const allows = holdingRules(rulesInEffect(resolution)).filter(
    ({ decision, pattern }) => decision === 'allow' && !isHarmless(pattern),
  );
  return allows.length > 0 && voidsAllows(resolution) ? [] : allows;
}

/** Describes the rules: `outside` names up to `limit` commands that leave the sandbox, and `summary` the rest. */
export function describeRules(resolution: Resolution, limit: number): { outside?: string; summary?: string } {
  const inEffect = rulesInEffect(resolution);
  const { computing, broken } = inEffect;
  const { setup, access } = resolution;
  const holding = holdingRules(inEffect);
  const allowed = access.sandboxed ? holding.filter(({ decision }) => decision === 'allow') : [];
  const isVoided = voidsAllows(resolution);

  const names = broken ? [] : computing.map(({ path }) => shortPath(setup.machine, path));
  const clauses = [
    countByDecision(holding, RULE_VERBS),
    broken && `${shortPath(setup.machine, broken.path)} is broken, so no rules file counts`,
    names.length > 0 &&
      `${listOf(names)} can make more, which are not listed${isVoided ? '' : ' and may leave the sandbox'}`,
    isVoided &&
      allowed.length > 0 &&
      `a deny rule voids every allow, so ${nameCommands(allowed, limit)} cannot leave the sandbox`,
  ];
  return {
    outside: !isVoided && allowed.length > 0 ? nameCommands(allowed, limit) : undefined,
    summary: clauses.filter(Boolean).join('; ') || undefined,
  };
}

/** Formats the result of `describeRules` as rows of the access summary. With no rules, it returns no rows. */
export function ruleRows(resolution: Resolution, limit = 2): [label: string, text: string][] {
  const { outside, summary } = describeRules(resolution, limit);
  const rows: [string, string][] = outside ? [['Outside', `no sandbox and no question for ${outside}`]] : [];
  return summary ? [...rows, ['Rules', summary]] : rows;
}
