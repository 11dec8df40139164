import { stringsAt } from '../../../toml/values.ts';
import { isProjectFile } from '../../core/config/files.ts';
import { type Resolution, resolve } from '../../core/config/resolve.ts';
import type { DeferredChanges } from '../../core/forms/answers.ts';
import { shellWords, withoutSecret } from '../../core/forms/input.ts';
import { askEntry, type FormFile, type FormItem, formRow, listItem } from '../../core/forms/items.ts';
import { type Ask, type Choice, choiceQuestion, goTo, type Move } from '../../core/forms/question.ts';
import { type Form, type FormStep, textStep, type Values } from '../../core/forms/run.ts';
import { shortPlace } from '../../core/machine.ts';
import { isHarmless, NOT_KNOWN_HARMLESS } from './allow-risk.ts';
import { droppingRule, replacingRule, type SwitchedRule, setRules, switchedRules, switchingRule } from './changes.ts';
import { type RulesFile, rulesFiles, rulesFolderFor, rulesInEffect, voidsAllows } from './files.ts';
import {
  assertCanMatch,
  countByDecision,
  DECISIONS,
  type Decision,
  describePattern,
  otherSpellings,
  type Pattern,
  patternOf,
  samePattern,
  shellLine,
} from './rule.ts';
import { askRuleSets, describeRuleSets, RULE_SETS } from './sets.ts';

const STATES: Record<Decision, string> = { allow: 'allowed', prompt: 'asked about', forbidden: 'forbidden' };

const resolutionOf = ({ setup, file, result }: FormFile): Resolution =>
  isProjectFile(setup, file) ? result : resolve(setup);

/** Asks for confirmation before allowing a command not known to be harmless, as `codex-setup rules allow` does. */
function onceAgreed(pattern: Pattern, decision: Decision, list: Ask, move: () => Move): Move {
  if (decision !== 'allow' || isHarmless(pattern)) return move();
  const intro = [`It ${NOT_KNOWN_HARMLESS}. Codex would not ask.`];
  const options = [goTo('no', 'No', list), { id: 'yes', label: 'Yes, allow it', choose: move }];
  return { next: () => choiceQuestion(`Really allow ${describePattern(pattern)}?`, intro, options) };
}

const COMMAND_STEP: FormStep = {
  title: 'How does the command start?',
  intro: 'Its first words, such as: git push. The rule covers every command that starts with them.',
  show: ({ command }) => shellLine(stringsAt(command, [])),
  read: (text) => {
    const command = withoutSecret(shellWords(text), ['command']);
    assertCanMatch(command);
    return { command };
  },
};

const DECISION_STEP = {
  ...textStep('decision', 'What should Codex do about it?', '', String),
  options: [
    { id: 'prompt', label: 'Ask me first' },
    { id: 'forbidden', label: 'Forbid it' },
    { id: 'allow', label: 'Allow it', hint: 'with no question, and outside the sandbox' },
  ],
};

/** The form that edits `rule`, or adds a new rule. If the rule lists alternatives, only its decision can be edited. */
function ruleForm(scope: FormFile, list: Ask, rule?: SwitchedRule): Form {
  const isPlain = rule?.pattern.every((words) => words.length === 1) ?? true;
  const finish = ({ command, decision: word }: Values): Move => {
    const decision = DECISIONS.find((known) => known === word) ?? 'prompt';
    const words = stringsAt(command, []);
    const pattern = rule && !isPlain ? rule.pattern : patternOf(words);
    if (rule?.decision === decision && samePattern(rule.pattern, pattern)) return { next: list };
    // Add the other spellings too: `git push -f` would slip past a rule for `git push --force`.
    const commands = [words, ...(decision === 'allow' ? [] : otherSpellings(words))];
    const changes: DeferredChanges = (setup) =>
      rule
        ? replacingRule(setup, rule, pattern, decision)
        : setRules(setup, [rulesFolderFor(setup, scope.file)], commands, decision);
    return onceAgreed(pattern, decision, list, () => scope.change([changes], list));
  };
  return {
    steps: [...(isPlain ? [COMMAND_STEP] : []), DECISION_STEP],
    initial: { command: rule?.pattern.flat(), decision: rule?.decision ?? 'prompt' },
    exists: rule !== undefined,
    pathOf: (key) => [key],
    finish,
  };
}

function ruleRow(scope: FormFile, list: Ask, { layer }: RulesFile, rule: SwitchedRule, idle?: string): Choice {
  const { pattern, decision, isOff } = rule;
  const [label, place] = [describePattern(pattern), shortPlace(scope.setup.machine, rule)];
  const state = isOff ? `off (${STATES[decision]} when on)` : STATES[decision];
  const unavailable = layer === 'system' ? "it is an administrator's" : undefined;
  const flip = (): Move => scope.change([(setup) => switchingRule(setup, rule, isOff)], list);
  const toggle: Choice = {
    id: 'switch',
    label: `Switch it ${isOff ? 'on' : 'off'}`,
    unavailable,
    choose: () => (isOff ? onceAgreed(pattern, decision, list, flip) : flip()),
  };
  const open: Ask = () =>
    askEntry(list, {
      title: `${label} is ${state}`,
      intro: [`From ${place}`, ...(idle ? [`It has no effect: ${idle}.`] : [])],
      form: isOff ? undefined : ruleForm(scope, list, rule),
      remove: () => scope.change([(setup) => droppingRule(setup, rule)], list),
      unavailable,
      more: [toggle],
    });
  return goTo(`rule ${rule.file} ${rule.start}`, label, open, { hint: idle && !isOff ? `${state}, no effect` : state });
}

function ruleRows(scope: FormFile, list: Ask): Choice[] {
  const resolution = resolutionOf(scope);
  const isVoiding = voidsAllows(resolution);
  const whyIdle = ({ skipped }: RulesFile, rule: SwitchedRule): string | undefined => {
    if (skipped) return 'its project is not trusted';
    if (rulesInEffect(resolution).overriderOf(rule)) return 'a stricter rule covers it';
    return isVoiding && rule.decision === 'allow' ? 'while access hides files, it stays in the sandbox' : undefined;
  };
  return rulesFiles(resolution)
    .filter(({ skipped }) => skipped !== 'link')
    .flatMap((file) => switchedRules(file.source).map((rule) => ruleRow(scope, list, file, rule, whyIdle(file, rule))));
}

const keywords = RULE_SETS.map(({ id, label }) => `${id} ${label}`).join(' ');

export const RULES_ITEM: FormItem = listItem({
  key: 'rules',
  label: 'Rules',
  title: 'Command rules',
  help: 'Commands that Codex may always run, must ask about, or may never run.',
  value: (scope) => {
    const { rules, broken } = rulesInEffect(resolutionOf(scope));
    return broken ? 'A file is broken, so none counts' : countByDecision(rules, STATES) || 'None';
  },
  rows: (scope, list) => [
    formRow('Add a rule…', () => ruleForm(scope, list)),
    goTo('rule sets', 'Ready-made sets…', askRuleSets(list), { hint: describeRuleSets(scope.progress), keywords }),
    ...ruleRows(scope, list),
  ],
});
