import { stringAt, stringsAt, valueAt } from '../../../toml/values.ts';
import type { Comparison, Effect } from '../../core/config/effect.ts';
import type { Resolution } from '../../core/config/resolve.ts';
import type { SourceFile } from '../../core/config/setup.ts';
import { shortPath } from '../../core/machine.ts';
import type { Subject } from '../../core/subject.ts';
import { RULES_CHECKS } from './checks.ts';
import { loadedRulesFiles, rulesInEffect, voidsAllows } from './files.ts';
import { parseRules } from './parse.ts';
import { describePattern, type Rule } from './rule.ts';

export * from './allow-risk.ts';
export * from './changes.ts';
export { brokenRules } from './checks.ts';
export * from './files.ts';
export { RULES_ITEM } from './form.ts';
export * from './mask.ts';
export { needsCodex, parseRules, ruleWithWrongExample } from './parse.ts';
export * from './rule.ts';
export * from './sets.ts';
export * from './shell-line.ts';

const identity = ({ decision, pattern }: Rule): string => JSON.stringify([decision, pattern]);

/** The rules that are in `files` and not in `others`. */
function onlyIn(files: readonly SourceFile[], others: readonly SourceFile[]): Rule[] {
  const rules = files.flatMap((file) => (others.includes(file) ? [] : parseRules(file).rules));
  const known = new Set(rules.length > 0 ? others.flatMap((file) => parseRules(file).rules.map(identity)) : []);
  return rules.filter((rule) => !known.has(identity(rule)));
}

function inNewFile(file: SourceFile, before: Resolution): Effect[] {
  const { hosts, computed, faults } = parseRules(file);
  const name = shortPath(before.setup.machine, file.path);
  const unchecked = (cause: string): Effect => ({ kind: 'unreadable', key: [], after: [name, cause] });
  const decisionsOn = (host: string) =>
    rulesInEffect(before).hosts.flatMap((old) => (old.host === host ? old.decision : []));
  const wasOpen = (host: string): boolean => [...new Set(decisionsOn(host))].join() === 'allow';
  const opened = hosts.flatMap(({ host, decision }) => (decision === 'allow' && !wasOpen(host) ? host : []));
  return [
    ...(opened.length > 0 ? [{ kind: 'network', key: [], before: true, after: opened } satisfies Effect] : []),
    ...(file.fault ? [unchecked(file.fault.message)] : []),
    ...(faults.length > 0 ? [unchecked('it is broken, so Codex drops every rule, yours too.')] : []),
    ...(computed.length > 0 ? [unchecked('it computes rules, which can let commands run outside the sandbox.')] : []),
  ];
}

/** Reports each allow rule that a change adds, and each prompt or forbid rule that it removes. */
const compareRules: Comparison = (before, after) => {
  const [was, is] = [loadedRulesFiles(before), loadedRulesFiles(after)];
  const effect = (kind: Effect['kind'], { pattern, decision }: Rule): Effect => ({
    kind,
    key: [],
    after: { pattern: pattern.map((words) => [...words]), decision, isVoided: voidsAllows(after) },
  });
  return [
    ...onlyIn(is, was).flatMap((rule) => (rule.decision === 'allow' ? effect('allow-rule', rule) : [])),
    ...onlyIn(was, is).flatMap((rule) => (rule.decision === 'allow' ? [] : effect('lifted-rule', rule))),
    ...is.flatMap((file) => (was.includes(file) ? [] : inNewFile(file, before))),
  ];
};

function describeRuleEffect({ after }: Effect): string {
  const pattern = [valueAt(after, ['pattern']) ?? []].flat().map((words) => stringsAt(words, []));
  const command = `\`${describePattern(pattern)}\``;
  const decision = stringAt(after, ['decision']);
  if (decision !== 'allow') return `${command} is no longer ${decision === 'prompt' ? 'asked about' : 'forbidden'}`;
  return valueAt(after, ['isVoided']) === true
    ? `${command} is allowed, though a deny rule keeps it in the sandbox for now`
    : `${command} runs outside the sandbox, unasked`;
}

export const RULES: Subject = {
  checks: RULES_CHECKS,
  comparisons: [compareRules],
  effectWords: { 'allow-rule': describeRuleEffect, 'lifted-rule': describeRuleEffect },
};
