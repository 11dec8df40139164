import { askedAbout, policyName } from '../model/core/config/approval.ts';
import type { Resolution } from '../model/core/config/resolve.ts';
import type { Place } from '../model/core/failure.ts';
import { APPROVAL_POLICY } from '../model/core/keys/approval.ts';
import { type Machine, shortPath, shortPlace } from '../model/core/machine.ts';
import { maskInside } from '../model/core/secrets/mask.ts';
import { listOf, shortListOf } from '../model/core/words.ts';
import {
  type Decision,
  describePattern,
  isHarmless,
  isStricter,
  MATCHED_BY_NAME,
  maskedPattern,
  matchesCommand,
  matchesExactly,
  matchingRules,
  otherSpellings,
  patternOf,
  quotedWords,
  RULE_VERBS,
  type Rule,
  type RuleOutcome,
  type RulesListing,
  rulesFiles,
  rulesInEffect,
  strictestRule,
  voidsAllows,
} from '../model/subjects/rules/index.ts';
import { bad, bold, dim, indented, type Line, type Span, table, warn } from './line.ts';

const ruleText = ({ decision, pattern }: Rule): string => `${RULE_VERBS[decision]} ${describePattern(pattern)}`;

export const nameRule = (rule: Rule, machine: Machine): string =>
  `\`${ruleText(rule)}\` at ${shortPlace(machine, rule)}`;

/** A sentence on what a new rule does in this folder, or on why it has no effect yet. */
export function effectOfRule(words: string[], decision: Decision, isProject: boolean, resolution: Resolution): string {
  const { rules, broken } = rulesInEffect(resolution);
  const { approval, setup } = resolution;
  const subject = `a command that starts with ${quotedWords(words)}`;
  const winner = strictestRule(rules.filter(({ pattern }) => matchesCommand(pattern, words)));
  if (broken)
    return `No rule has any effect while ${shortPath(setup.machine, broken.path)} is broken: see \`codex-setup doctor\`.`;
  if (isProject && rulesFiles(resolution).some(({ skipped }) => skipped === 'untrusted'))
    return 'The rule has no effect until the project is trusted: `codex-setup trust`.';
  if (winner && isStricter(winner.decision, decision))
    return `The rule has no effect: ${nameRule(winner, setup.machine)} is stricter.`;
  if (decision === 'forbidden') return `With this rule, Codex refuses ${subject}.`;
  if (decision === 'prompt') {
    if (askedAbout(approval.policy).some(({ key }) => key === 'rules'))
      return `With this rule, Codex asks before ${subject}.`;
    return `With this rule, Codex refuses ${subject}, since ${APPROVAL_POLICY} is "${policyName(approval.policy)}" and it cannot ask.`;
  }
  if (!voidsAllows(resolution))
    return `With this rule, Codex runs ${subject} outside the sandbox, with all your access, and does not ask.${isHarmless(patternOf(words)) ? '' : ` ${MATCHED_BY_NAME}`}`;
  return `An allow means no sandbox, but your access has a deny rule, which voids that: ${subject} stays inside, and fails there with no question.`;
}

/** After a rule for `words` is removed, names the rule that still applies, and any rules for other spellings. */
export function remainingRules(words: string[], resolution: Resolution): string[] {
  const { rules } = rulesInEffect(resolution);
  const other = strictestRule(matchingRules(rules, words));
  const spellings = otherSpellings(words).filter((one) => rules.some(({ pattern }) => matchesExactly(pattern, one)));
  return [
    ...(other ? [`${quotedWords(words)} falls under ${nameRule(other, resolution.setup.machine)}.`] : []),
    ...(spellings.length > 0 ? [`The rules for ${listOf(spellings.map(quotedWords))} stay.`] : []),
  ];
}

const SKIPPED = { link: 'it is a symbolic link', untrusted: 'the project is not trusted' };
const TONES = { allow: warn, prompt: (text: string): Span => text, forbidden: bad };
const MAX_COMPUTED_LINES = 5;

function fileLines(listing: RulesListing, resolution: Resolution): Line[] {
  const [{ machine }, { overriderOf }] = [resolution.setup, rulesInEffect(resolution)];
  const { source, layer, skipped, rules, hosts, computed } = listing;
  // The columns are padded here, since `table` and `indented` are too slow for thousands of rules.
  const width = String(Math.max(rules.at(-1)?.line ?? 0, hosts.at(-1)?.line ?? 0)).length;
  const number = ({ line }: Place): Span => dim(`  ${String(line ?? '').padEnd(width)}  `);
  const ruleRow = (rule: Rule): Line => {
    const stricter = overriderOf(rule);
    const remark = stricter ? `  (overridden by ${shortPlace(machine, stricter)})` : '';
    const verb = TONES[rule.decision](RULE_VERBS[rule.decision].padEnd('forbid  '.length));
    return [number(rule), verb, describePattern(rule.pattern) + remark];
  };
  const where = `line${computed.length > 1 ? 's' : ''} ${shortListOf(computed.map(String), MAX_COMPUTED_LINES)}`;
  const computes = `  It computes more, at ${where}. \`rules test\` applies those rules too.`;
  return [
    [
      bold(shortPath(machine, source.path)),
      dim(`  ${layer}`),
      ...(skipped ? [warn(`, not loaded: ${SKIPPED[skipped]}`)] : []),
    ],
    ...rules.map(ruleRow),
    ...hosts.map((rule) => [number(rule), `${rule.decision} the host ${rule.host}`]),
    ...(computed.length > 0 ? [warn(computes)] : rules.length + hosts.length === 0 ? [dim('  no rules')] : []),
    '',
  ];
}

export function listingLines(listing: readonly RulesListing[], resolution: Resolution): Line[] {
  if (listing.length === 0) return ['No command rules. `codex-setup rules --help` shows how to add one.'];
  const note = voidsAllows(resolution)
    ? warn('Your access has a deny rule, so an allowed command stays in the sandbox, and fails there with no question.')
    : dim('An allowed command runs outside the sandbox, unasked. The strictest match wins.');
  return [...listing.flatMap((file) => fileLines(file, resolution)), note];
}

const placeJson = (rule?: Rule) => ({ file: rule?.file ?? null, line: rule?.line ?? null });

export function listingJson(listing: RulesListing[], resolution: Resolution, isDropped: boolean): object {
  const { overriderOf } = rulesInEffect(resolution);
  const isVoiding = voidsAllows(resolution);
  const isLoaded = ({ skipped, layer }: RulesListing): boolean => !skipped && (!isDropped || layer === 'requirements');
  return {
    files: listing.map((listed) => {
      const { source, layer, skipped, computed } = listed;
      return { file: source.path, layer, loaded: isLoaded(listed), skipped, computed };
    }),
    rules: listing.flatMap((listed) =>
      listed.rules.map((rule) => ({
        pattern: maskedPattern(rule.pattern).map((words) => (words.length === 1 ? words[0] : words)),
        decision: rule.decision,
        justification: rule.justification && maskInside(rule.justification),
        ...placeJson(rule),
        layer: listed.layer,
        inEffect: isLoaded(listed) && !overriderOf(rule) && !(isVoiding && rule.decision === 'allow'),
      })),
    ),
    hosts: listing.flatMap(({ hosts }) => hosts),
  };
}

export function outcomeJson({ decision, sandboxed, rule, cause, obstacle, parts }: RuleOutcome): object {
  const commands = parts.map(({ words, rule: own }) => ({
    words: maskedPattern(patternOf(words)).flat(),
    decision: own?.decision ?? 'none',
    ...placeJson(own),
  }));
  return { decision, sandboxed, ...placeJson(rule), cause, split: obstacle === undefined, commands };
}

function headline({ decision, sandboxed }: RuleOutcome, { approval, access }: Resolution): Span {
  const where = sandboxed ? 'inside the sandbox' : access.sandboxed ? 'outside the sandbox' : 'with no sandbox';
  if (decision === 'forbidden') return bad('Codex refuses it.');
  if (decision === 'prompt')
    return bold(`Codex asks ${approval.automatic ? 'its reviewing model' : 'you'} first, then runs it ${where}.`);
  return (sandboxed ? bold : warn)(`Codex runs it ${where}, without asking.`);
}

const CAUSES: Record<RuleOutcome['cause'], string | undefined> = {
  rule: undefined,
  voided:
    'It is allowed, but your access has a deny rule, and that keeps it inside. If it fails there, no question is asked.',
  'partly-allowed': 'A line leaves the sandbox only when every part of it is allowed.',
  dangerous: 'No rule matches, and Codex asks about a forced `rm` by itself.',
  untrusted: 'No rule matches, and the approval policy here is "untrusted".',
  'no-rule': 'No rule matches.',
};

const MAX_OBSTACLE = 30;

export function outcomeLines(outcome: RuleOutcome, resolution: Resolution): Line[] {
  const { rule, cause, cannotAsk, decision, sandboxed, parts } = outcome;
  const placed = (one: Rule): string => shortPlace(resolution.setup.machine, one);
  const policy = policyName(resolution.approval.policy);
  const obstacle = outcome.obstacle && maskInside(outcome.obstacle).slice(0, MAX_OBSTACLE);
  const mayAskLater = decision === 'none' && sandboxed && policy !== 'never';
  const rows: [string, string | undefined | false][] = [
    ['Rule', rule && ruleText(rule)],
    ['From', rule && placed(rule)],
    ['Says', rule?.justification && maskInside(rule.justification)],
    ['Why', CAUSES[cause]],
    ['Policy', cannotAsk && `It would ask, but ${APPROVAL_POLICY} is "${policy}", which refuses such requests.`],
    ['Line', obstacle && `Codex does not split a line with \`${obstacle}\`, so no rule for its commands applies.`],
    ['Then', mayAskLater && 'If the sandbox blocks it, Codex can ask to run it outside.'],
  ];
  const partRows = parts.map(({ words, rule: own }) => [
    own ? RULE_VERBS[own.decision] : dim('no rule'),
    [describePattern(patternOf(words)), ...(own ? [placed(own)] : [])].join('  '),
  ]);
  return [
    headline(outcome, resolution),
    ...indented(table(rows.flatMap(([label, text]) => (text ? [[dim(label), text]] : [])))),
    ...(parts.length > 1 ? ['', 'Its parts:', ...indented(table(partRows))] : []),
  ];
}
