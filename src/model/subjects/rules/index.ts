import type { Subject } from '../../core/subject.ts';
import { RULES_CHECKS } from './checks.ts';
import { compareRules, describeRuleEffect } from './compare.ts';

export * from './allow-risk.ts';
export * from './changes.ts';
export { brokenRules, checkRules, checkUnread, type RulesFinding } from './checks.ts';
export * from './files.ts';
export { RULES_ITEM } from './form.ts';
export * from './mask.ts';
export * from './outcome.ts';
export { needsCodex, parseRules } from './parse.ts';
export * from './rule.ts';
export * from './sets.ts';
export { literalCommands, splitLine } from './shell-line.ts';
export * from './summary.ts';
export * from './trace.ts';

export const RULES: Subject = {
  checks: RULES_CHECKS,
  comparisons: [compareRules],
  effectWords: { 'allow-rule': describeRuleEffect, 'lifted-rule': describeRuleEffect },
};
