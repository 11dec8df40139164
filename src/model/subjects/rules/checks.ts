import { memoize } from '../../../toml/memoize.ts';
import { type Check, defineCheck, findingOf } from '../../core/checks/check.ts';
import { SKIPPED_PROJECT, UNREADABLE } from '../../core/checks/common.ts';
import type { Finding, Fix } from '../../core/checks/finding.ts';
import { resolve } from '../../core/config/resolve.ts';
import type { Setup, SourceFile } from '../../core/config/setup.ts';
import type { Place } from '../../core/failure.ts';
import { type Machine, pathsOn, shortPlace } from '../../core/machine.ts';
import { counted, nearMiss } from '../../core/words.ts';
import { breadthOf, WIDE_COMMANDS } from './allow-risk.ts';
import { applySplices, formatRule, formatWords, itemRemoval, ruleRemoval, type Splice } from './changes.ts';
import { checkedRulesFiles, type RulesFile, requiredRules, voidsAllows } from './files.ts';
import { secretsInCommand } from './mask.ts';
import { argumentOf, type PlainRule, parseRules, type RulesSyntaxFault } from './parse.ts';
import { DECISIONS, describePattern, overridingRuleFinder, patternOf, type Rule, whyDead } from './rule.ts';

/** A finding and the text replacements that fix it. `asks` is set if the fix needs consent: it is risky or a guess. */
type RulesFinding = Finding & Pick<Fix, 'asks'> & { splices?: Splice[] };

/** This check also reports the findings of every other check in this file, since one fix can repair several faults. */
const BROKEN_RULES: Check = defineCheck('broken-rules', ['fatal', 'ignored'], {
  stage: 'doctor',
  codexDoes: 'Rejects a [rules file](rules.md): `codex exec` stops, and other sessions drop every rule',
  fixDoes:
    'Mends a BOM, tabs, CR line ends, no-break spaces, curly quotes, and a decision such as `deny` or `ask`. Asks before it writes `allow`',
  find: ({ setup }) => checkRules(setup),
});

const DEAD_RULE = defineCheck('dead-rule', ['unprotected', 'ignored'], {
  codexDoes:
    'Never matches `["git push"]`, a `*`, a `~` or a pipe as meant, or a rule after a comment that ends in CR alone. An error unless it is an allow',
  fixDoes: 'Splits the words, asking first for an allow. Offers to drop a final `*`, and to mend the line ends',
});

export function brokenRules({ file, line, cause }: Place & { cause: string }, skipped?: string): Finding {
  const condition = skipped ? 'Once Codex reads this file, ' : '';
  const message = `${condition}\`codex exec\` will not start, and other sessions drop every rule: ${cause}`;
  const remedy = line === undefined ? 'Correct the file.' : 'Correct that line.';
  return findingOf(BROKEN_RULES, { impact: skipped ? 'ignored' : 'fatal', file, line, message, remedy });
}

/** What the user must agree to before a fix makes a rule apply to more commands. */
function askingAbout({ pattern, decision }: Pick<Rule, 'pattern' | 'decision'>): string {
  const effect = decision === 'allow' ? 'runs outside the sandbox, unasked' : 'falls under the rule';
  return `With that fix, every command that starts with \`${describePattern(pattern)}\` ${effect}.`;
}

/** Words that are written by mistake for each decision, such as `deny` for `forbidden`. */
const SYNONYMS = {
  allow: /^(allow(ed)?|approved?|accept|permit)$/i,
  prompt: /^(prompt([-_]user)?|ask|confirm)$/i,
  forbidden: /^(forbid(den)?|den(y|ied)|block(ed)?|reject|disallow|never)$/i,
};

function mendDecision({ text, start, end, pattern = [] }: RulesSyntaxFault): Partial<RulesFinding> {
  const decision = DECISIONS.find((known) => SYNONYMS[known].test(text)) ?? nearMiss(text, DECISIONS);
  if (!decision) return { remedy: 'Write "allow", "prompt" or "forbidden".' };
  const asks = decision === 'allow' ? askingAbout({ pattern, decision }) : undefined;
  return { remedy: `Write "${decision}".`, splices: [{ start, end, text: `"${decision}"` }], asks };
}

const STRAY_CHARACTERS = {
  bom: ['it has a byte order mark.', 'Save it as UTF-8 without a BOM.', () => ''],
  cr: ['a line ends in CR alone.', 'Save it with LF or CRLF line ends.', () => '\n'],
  tab: ['tabs are not allowed.', 'Use spaces.', (text) => '    '.repeat(text.length)],
  hardSpace: ['it has a no-break space.', 'Use plain spaces.', (text) => ' '.repeat(text.length)],
  curlyString: ['it has curly quotes.', 'Use straight quotes.', (text) => formatWords([text.slice(1, -1)])],
} satisfies Record<string, [cause: string, remedy: string, mended: (text: string) => string]>;

function checkSyntax({ source, skipped }: RulesFile): RulesFinding[] {
  const { faults } = parseRules(source);
  const broken = (line: number, cause: string) => brokenRules({ file: source.path, line, cause }, skipped);
  const strays = Object.entries(STRAY_CHARACTERS).flatMap(([type, [cause, remedy, mended]]) => {
    const found = faults.filter((fault) => fault.type === type);
    const splices = found.map((fault) => ({ ...fault, text: mended(fault.text) }));
    return found[0] ? { ...broken(found[0].line, cause), remedy, splices } : [];
  });
  const others = faults.flatMap((fault) => {
    if (fault.type === 'unclosed') return broken(fault.line, 'a quote or a bracket is never closed.');
    if (fault.type !== 'decision') return [];
    return { ...broken(fault.line, `"${fault.text}" is not a decision.`), ...mendDecision(fault) };
  });
  return [...strays, ...others];
}

/** Reports rules hidden by a comment line that ends in CR alone. Codex reads on to the next LF as one comment. */
function checkSwallowed({ path: file, text = '' }: SourceFile): RulesFinding[] {
  const line = text.split('\n').findIndex((one) => /^\s*#/.test(one) && one.includes('\rprefix_rule')) + 1;
  if (line === 0) return [];
  const splices = [...text.matchAll(/\r(?!\n)/g)].map(({ index }) => ({ start: index, end: index + 1, text: '\n' }));
  const message = 'Lines end in CR alone here, so Codex takes the rules after this comment for part of it.';
  const asks = 'With that fix, those rules take effect, any allow among them too.';
  return [{ ...findingOf(DEAD_RULE, { file, line, message, remedy: STRAY_CHARACTERS.cr[1] }), splices, asks }];
}

const LONGEST_GENERAL_PATTERN = 5;
/** Matches an argument that is unlikely to recur: text with spaces, a temp file, a commit hash or a long number. */
const OF_ONE_OCCASION = /\s|^\/(private\/)?(tmp|var\/folders)\/|^[\da-f]{7,40}$|^\d{3,}$/;

/** Whether the rule has the form `bash -lc LINE`. Codex writes that for a shell line it cannot split into commands. */
const isWholeLine = ({ pattern: [program, flag, ...rest] }: Rule): boolean =>
  rest.length === 1 && /^(-l?c|-Command)$/.test(flag?.[0] ?? '') && /sh[^\\/]*$/.test(program?.[0] ?? '');

/** Whether Codex wrote this rule after a "don't ask again" answer, for a command that is unlikely to recur. */
function isOneOff(text: string, rule: PlainRule): boolean {
  const { pattern, start, end } = rule;
  const namesOccasion = pattern.slice(1).some(([word = '']) => OF_ONE_OCCASION.test(word));
  if (!namesOccasion && !isWholeLine(rule) && pattern.length <= LONGEST_GENERAL_PATTERN) return false;
  // Require the exact text that Codex writes: if the user edited the rule or added a comment, they want to keep it.
  const asCodexWrites = formatRule(patternOf(pattern.flat()), 'allow');
  return text.slice(start, end) === asCodexWrites && /^\r?\n|^$/.test(text.slice(end, end + 2));
}

/** Fixes the pattern word at `position`, which can never match: drops a final `*`, or splits up `"git push"`. */
function mendPattern(text: string, rule: PlainRule, position: number): Partial<RulesFinding> {
  const { pattern, decision } = rule;
  const list = argumentOf(text, rule, 'pattern');
  const item = list?.items?.[position];
  if (!list || item?.text === undefined) return {};
  const start = pattern.slice(0, position);
  if (position > 0 && position === pattern.length - 1 && /^\.?\*+$/.test(item.text))
    return { splices: [itemRemoval(text, list, item)], asks: askingAbout({ pattern: start, decision }) };
  const words = item.text.trim().split(/\s+/);
  if (/['"\\]/.test(item.text) || words.length < 2 || whyDead(words[0] ?? '', position)) return {};
  const asks = decision === 'allow' ? askingAbout({ pattern: [...start, ...patternOf(words)], decision }) : undefined;
  return { splices: [{ ...item, text: formatWords(words) }], asks };
}

function checkPattern(text: string, rule: PlainRule): RulesFinding | undefined {
  const { file, line, pattern, decision } = rule;
  const position = pattern.findIndex((words, index) => words.some((word) => whyDead(word, index)));
  const word = pattern[position]?.find((one) => whyDead(one, position));
  if (word === undefined) return undefined;
  const impact = decision === 'allow' ? 'ignored' : 'unprotected';
  const message = `${JSON.stringify(word)} never matches as it is meant to: ${whyDead(word, position)}.`;
  const remedy = 'Write the plain words that the command starts with, as in ["git", "push"].';
  return { ...findingOf(DEAD_RULE, { impact, file, line, message, remedy }), ...mendPattern(text, rule, position) };
}

const SECRET_IN_RULE = defineCheck('secret-in-rule', 'ignored', {
  codexDoes: "Sends an allowed command's words to the model",
});

function checkSecret({ pattern, file, line }: PlainRule): RulesFinding | undefined {
  if (secretsInCommand(pattern.flat()).length === 0) return undefined;
  const remedy = 'Remove the rule, and revoke the secret if the file was shared.';
  const message = 'This rule holds a secret. Codex tells the model which commands are allowed, word for word.';
  return findingOf(SECRET_IN_RULE, { file, line, message, remedy, isPrivate: true });
}

const BLANKET_ALLOW = defineCheck('blanket-allow', ['ignored', 'advice'], {
  codexDoes: "Runs a shell, `curl` and the like with no sandbox. A note for the project's own code",
});

function checkBreadth(rule: PlainRule): RulesFinding | undefined {
  const { file, line, pattern, decision } = rule;
  const breadth = decision === 'allow' && !isWholeLine(rule) && breadthOf(pattern);
  if (!breadth) return undefined;
  const { does, remedy } = WIDE_COMMANDS[breadth];
  const message = `\`${describePattern(pattern)}\` ${does}. This rule lets it out of the sandbox, unasked.`;
  const impact = breadth === 'everything' ? 'ignored' : 'advice';
  return findingOf(BLANKET_ALLOW, { impact, file, line, message, remedy });
}

const OVERRIDDEN_RULE = defineCheck('overridden-rule', 'ignored', {
  codexDoes: 'Obeys a stricter rule that matches the same commands',
});

function checkOverridden(machine: Machine, { file, line }: Rule, stricter: Rule | undefined): Finding | undefined {
  if (!stricter) return undefined;
  const does = stricter.decision === 'forbidden' ? 'forbids' : 'asks about';
  const message = `This rule has no effect: ${shortPlace(machine, stricter)} ${does} \`${describePattern(stricter.pattern)}\`.`;
  const remedy = 'The strictest match wins, however short it is. Remove one of the two, or narrow the stricter one.';
  return findingOf(OVERRIDDEN_RULE, { file, line, message, remedy });
}

const VOIDED_ALLOW = defineCheck('voided-allow', 'ignored', {
  codexDoes: 'Keeps an allowed command in the sandbox while access has a deny rule',
});

function checkVoided(setup: Setup, rules: readonly Rule[]): Finding[] {
  const allows = rules.filter(({ decision }) => decision === 'allow');
  if (!allows[0] || !voidsAllows(resolve(setup))) return [];
  const { file, line } = allows[0];
  const message = `${counted(allows.length, 'allow rule')} in this file cannot leave the sandbox, since the access in use has a deny rule. Such a command stays inside, and fails there with no question.`;
  const remedy = 'Remove the allow rules, so that Codex asks again, or choose access that hides no files.';
  return [findingOf(VOIDED_ALLOW, { file, line, message, remedy, restsOn: 'machine' })];
}

const ONE_OFF_RULES = defineCheck('one-off-rules', 'advice', {
  codexDoes: 'Keeps every line that "don\'t ask again" wrote',
  fixDoes: 'Offers to remove those for one occasion',
});

function checkOneOffs({ path: file, text = '' }: SourceFile, rules: readonly PlainRule[]): RulesFinding[] {
  const oneOffs = rules.filter((rule) => isOneOff(text, rule));
  if (oneOffs.length === 0) return [];
  const count = counted(oneOffs.length, 'rule');
  const message = `"Don't ask again" has left ${count} here for commands that are unlikely to come again.`;
  const remedy = 'They can go. Codex then asks again about those commands.';
  const fix = { splices: oneOffs.map((rule) => ruleRemoval(text, rule)), asks: `That removes ${count}.` };
  return [{ ...findingOf(ONE_OFF_RULES, { file, line: oneOffs[0]?.line, message, remedy }), ...fix }];
}

const LINKED_RULES = defineCheck('linked-rules', ['unprotected', 'ignored'], {
  codexDoes: 'Never loads a rules file that is a symbolic link. An error if it asks or forbids',
});

/** Reports a rules file that Codex skips, or that cannot be read. */
function checkUnread({ source, skipped }: RulesFile): RulesFinding[] {
  const { path: file, fault } = source;
  if (skipped === 'link') {
    const guards = parseRules(source).rules.some(({ decision }) => decision !== 'allow');
    const message = 'Codex never loads a rules file that is a symbolic link.';
    const remedy = 'Put a copy there, or make the whole rules folder the link.';
    return [findingOf(LINKED_RULES, { impact: guards ? 'unprotected' : 'ignored', file, message, remedy })];
  }
  if (fault) {
    const impact = skipped || fault.isOurLimit ? 'ignored' : 'fatal';
    return [findingOf(UNREADABLE, { impact, file, message: fault.message, remedy: fault.remedy, isSentence: true })];
  }
  if (!skipped) return [];
  const message = 'Codex skips these rules: the project is not trusted.';
  const remedy = 'If you trust the project, `codex-setup trust` switches them on.';
  return [findingOf(SKIPPED_PROJECT, { impact: 'advice', file, message, remedy })];
}

export const RULES_CHECKS: readonly Check[] = [
  BROKEN_RULES,
  LINKED_RULES,
  DEAD_RULE,
  OVERRIDDEN_RULE,
  BLANKET_ALLOW,
  VOIDED_ALLOW,
  SECRET_IN_RULE,
  ONE_OFF_RULES,
];

/** Turns splices into fixes. Each fix rewrites the whole file, so all splices that need no consent go in one fix. */
function withFixes({ path: file, text = '' }: SourceFile, findings: RulesFinding[]): Finding[] {
  const write = (splices: Splice[]): Fix['changes'] => [{ op: 'write', file, text: applySplices(text, splices) }];
  const shared = write(findings.flatMap(({ splices = [], asks }) => (asks ? [] : splices)));
  return findings.map(({ splices, asks, ...finding }) => {
    const fixes = splices && [{ changes: asks ? write(splices) : shared, asks, isHarmless: true } as const];
    return fixes ? { ...finding, fixes, item: asks ?? 'plain' } : finding;
  });
}

/** Every fault in the rules files that can be found without Codex. An administrator's files get no fixes. */
const checkRules = memoize((setup: Setup): Finding[] => {
  const { machine } = setup;
  const files = checkedRulesFiles(setup);
  const loaded = files.flatMap(({ source, skipped }) => (skipped ? [] : parseRules(source).rules));
  const overriderOf = overridingRuleFinder([...loaded, ...requiredRules(setup)]);
  const overridden = (rule: Rule) => checkOverridden(machine, rule, overriderOf(rule));
  return files.flatMap((file) => {
    const { source, skipped, layer } = file;
    if (source.fault || skipped === 'link') return checkUnread(file);
    const { text = '', path } = source;
    const { rules } = parseRules(source);
    const isCodexOwn = layer === 'user' && pathsOn(machine.platform).basename(path) === 'default.rules';

    const findings = [
      ...checkUnread(file),
      ...checkSyntax(file),
      ...checkSwallowed(source),
      ...rules.flatMap((rule) => checkSecret(rule) ?? []),
      ...rules.flatMap((rule) => checkPattern(text, rule) ?? overridden(rule) ?? checkBreadth(rule) ?? []),
      ...(skipped ? [] : checkVoided(setup, rules)),
      ...(isCodexOwn ? checkOneOffs(source, rules) : []),
    ];
    return (layer === 'system' ? findings : withFixes(source, findings)).map((finding) =>
      skipped && finding.impact === 'unprotected' ? { ...finding, impact: 'ignored' } : finding,
    );
  });
});
