import type { Finding } from '../../checks/finding.ts';
import type { Resolution } from '../../config/resolve.ts';
import type { SourceFile } from '../../config/setup.ts';
import { pathsOn, shortPlace } from '../../paths.ts';
import { counted, nearMiss } from '../../words.ts';
import { BREADTH_WORDS, breadthOf, partWith, TRY_THE_SANDBOX } from './breadth.ts';
import { DEAD_WORD_REASONS, type DeadWord, deadWord } from './dead-words.ts';
import { formatWords, itemRemoval, removal, type Splice } from './edit.ts';
import { type RulesFile, requiredRules, voidsAllows } from './files.ts';
import { isOneOff, isWholeLine } from './one-offs.ts';
import { argumentsOf, type PlainRule, parseRules, type Slip } from './parse.ts';
import { DECISIONS, type Decision, overriderAmong, type Rule } from './rule.ts';
import { holdsSecret } from './secrets.ts';
import { describePattern } from './words.ts';

export interface RulesFix {
  splices: Splice[];
  /** What a yes brings about, when the fix loosens or guesses and so has to be asked about. */
  outcome?: string;
}

export interface RulesFinding extends Finding {
  fix?: RulesFix;
}

/** A rules file that Codex rejects, for whatever reason. */
export function brokenRules({ source, skipped }: RulesFile, line: number | undefined, cause: string): RulesFinding {
  const effect = '`codex exec` will not start, and other sessions drop every rule';
  return {
    id: 'broken-rules',
    impact: skipped ? 'ignored' : 'fatal',
    file: source.path,
    line,
    message: `${skipped ? 'Once Codex reads this file, ' : ''}${effect}: ${cause}`,
    remedy: line === undefined ? 'Correct the file.' : 'Correct that line.',
  };
}

/** What other tools, and people, call the three decisions. */
const SYNONYMS: Record<Decision, RegExp> = {
  allow: /^(allow(ed)?|approved?|accept|permit)$/i,
  prompt: /^(prompt([-_]user)?|ask|confirm)$/i,
  forbidden: /^(forbid(den)?|den(y|ied)|block(ed)?|reject|disallow|never)$/i,
};

function mendDecision({ text, start, end }: Slip): Pick<RulesFinding, 'remedy' | 'fix'> {
  const meant = DECISIONS.find((decision) => SYNONYMS[decision].test(text)) ?? nearMiss(text, DECISIONS);
  if (!meant) return { remedy: 'Write "allow", "prompt" or "forbidden".' };
  const outcome = meant === 'allow' ? 'With that fix, the command runs outside the sandbox, unasked.' : undefined;
  return { remedy: `Write "${meant}".`, fix: { splices: [{ start, end, text: `"${meant}"` }], outcome } };
}

const STRAY_CHARACTERS = {
  bom: ['it has a byte order mark.', 'Save it as UTF-8 without a BOM.', () => ''],
  tab: ['tabs are not allowed.', 'Use spaces.', (text) => '    '.repeat(text.length)],
  hardSpace: ['it has a no-break space.', 'Use plain spaces.', (text) => ' '.repeat(text.length)],
  curlyString: ['it has curly quotes.', 'Use straight quotes.', (text) => formatWords([text.slice(1, -1)])],
} satisfies Record<string, [cause: string, remedy: string, mended: (text: string) => string]>;

function checkSlips(file: RulesFile): RulesFinding[] {
  const { slips } = parseRules(file.source);
  const strays = Object.entries(STRAY_CHARACTERS).flatMap(([kind, [cause, remedy, mended]]) => {
    const found = slips.filter((slip) => slip.kind === kind);
    const splices = found.map(({ start, end, text }) => ({ start, end, text: mended(text) }));
    return found[0] ? { ...brokenRules(file, found[0].line, cause), remedy, fix: { splices } } : [];
  });
  const others = slips.flatMap((slip) => {
    if (slip.kind === 'unclosed') return brokenRules(file, slip.line, 'a quote or a bracket is never closed.');
    if (slip.kind !== 'decision') return [];
    return { ...brokenRules(file, slip.line, `"${slip.text}" is not a decision.`), ...mendDecision(slip) };
  });
  return [...strays, ...others];
}

function mendPattern(text: string, rule: PlainRule, kind: DeadWord, position: number): RulesFix | undefined {
  const list = argumentsOf(text, rule).get('pattern');
  const item = list?.items?.[position];
  if (!list || item?.text === undefined) return undefined;
  const effect = rule.decision === 'allow' ? 'runs outside the sandbox, unasked' : 'falls under the rule';
  const outcome = (words: string[]): string =>
    `With that fix, every command that starts with \`${describePattern([...rule.pattern.slice(0, position), ...words.map((word) => [word])])}\` ${effect}.`;
  if (kind === 'wildcard' && position > 0 && position === rule.pattern.length - 1 && /^\.?\*+$/.test(item.text))
    return { splices: [itemRemoval(text, list, item)], outcome: outcome([]) };
  if (kind !== 'spaces' || /['"\\]/.test(item.text)) return undefined;
  const words = item.text.trim().split(/\s+/);
  const splices = [{ start: item.start, end: item.end, text: formatWords(words) }];
  return { splices, outcome: rule.decision === 'allow' ? outcome(words) : undefined };
}

function checkPattern(text: string, rule: PlainRule): RulesFinding | undefined {
  for (const [position, words] of rule.pattern.entries()) {
    for (const word of words) {
      const kind = deadWord(word, position);
      if (!kind) continue;
      return {
        id: 'dead-rule',
        impact: rule.decision === 'allow' ? 'ignored' : 'unprotected',
        file: rule.file,
        line: rule.line,
        message: `${JSON.stringify(word)} never matches as it is meant to: ${DEAD_WORD_REASONS[kind]}.`,
        remedy: 'Write the plain words that the command starts with, as in ["git", "push"].',
        fix: mendPattern(text, rule, kind, position),
      };
    }
  }
  return undefined;
}

function checkSecret({ pattern, file, line }: PlainRule): RulesFinding | undefined {
  if (!holdsSecret(pattern.flat())) return undefined;
  const remedy = 'Remove the rule, and revoke the secret if the file was shared.';
  const message = 'This rule holds a secret. Codex tells the model which commands are allowed, word for word.';
  return { id: 'secret-in-rule', impact: 'ignored', file, line, message, remedy, isPrivate: true };
}

function checkBreadth(rule: PlainRule): RulesFinding | undefined {
  const breadth = rule.decision === 'allow' && !isWholeLine(rule) ? breadthOf(rule.pattern) : undefined;
  if (!breadth) return undefined;
  return {
    id: 'blanket-allow',
    impact: breadth === 'everything' ? 'ignored' : 'advice',
    file: rule.file,
    line: rule.line,
    message: `\`${describePattern(partWith(breadth, rule.pattern))}\` ${BREADTH_WORDS[breadth]}. This rule lets it out of the sandbox, unasked.`,
    remedy: breadth === 'everything' ? 'Allow a longer command, or remove the rule.' : TRY_THE_SANDBOX,
  };
}

function overridden({ setup }: Resolution, { file, line }: Rule, stricter: Rule | undefined): RulesFinding | undefined {
  if (!stricter) return undefined;
  const does = stricter.decision === 'forbidden' ? 'forbids' : 'asks about';
  const message = `This rule has no effect: ${shortPlace(setup.machine, stricter)} ${does} \`${describePattern(stricter.pattern)}\`.`;
  const remedy = 'The strictest match wins, however short it is. Remove one of the two, or narrow the stricter one.';
  return { id: 'overridden-rule', impact: 'ignored', file, line, message, remedy };
}

function checkVoided(resolution: Resolution, { path }: SourceFile, rules: readonly Rule[]): RulesFinding[] {
  const allows = rules.filter(({ decision }) => decision === 'allow');
  if (allows.length === 0 || !voidsAllows(resolution)) return [];
  return [
    {
      id: 'voided-allow',
      impact: 'ignored',
      file: path,
      line: allows[0]?.line,
      message: `${counted(allows.length, 'allow rule')} in this file cannot leave the sandbox, since the access in use has a deny rule. Such a command stays inside, and fails there with no question.`,
      remedy: 'Remove the allow rules, so that Codex asks again, or choose access that hides no files.',
      restsOn: 'machine',
    },
  ];
}

function checkOneOffs({ path, text = '' }: SourceFile, oneOffs: readonly PlainRule[]): RulesFinding[] {
  if (oneOffs.length === 0) return [];
  const count = counted(oneOffs.length, 'rule');
  return [
    {
      id: 'one-off-rules',
      impact: 'advice',
      file: path,
      line: oneOffs[0]?.line,
      message: `"Don't ask again" has left ${count} here for commands that are unlikely to come again.`,
      remedy: 'They can go. Codex then asks again about those commands.',
      fix: { splices: oneOffs.map((rule) => removal(text, rule)), outcome: `That removes ${count}.` },
    },
  ];
}

function checkUnread({ source, skipped }: RulesFile): RulesFinding[] {
  const { path: file, fault } = source;
  if (skipped === 'link') {
    const guards = parseRules(source).rules.some(({ decision }) => decision !== 'allow');
    const message = 'Codex never loads a rules file that is a symbolic link.';
    const remedy = 'Put a copy there, or make the whole rules folder the link.';
    return [{ id: 'linked-rules', impact: guards ? 'unprotected' : 'ignored', file, message, remedy }];
  }
  if (fault) {
    const message = `${skipped ? 'Once the project is trusted, no' : 'No'} session will start. ${fault.message}`;
    return [{ id: 'unreadable', impact: skipped ? 'ignored' : 'fatal', file, message, remedy: fault.remedy }];
  }
  if (!skipped) return [];
  const message = 'Codex skips these rules: the project is not trusted.';
  const remedy = 'If you trust the project, `codex-setup trust` switches them on.';
  return [{ id: 'skipped-project', impact: 'advice', file, message, remedy }];
}

/** All that can be found in rules files without Codex. Only the user's own and the project's get fixes. */
export function checkRules(resolution: Resolution, files: readonly RulesFile[]): RulesFinding[] {
  const { machine, requirements } = resolution.setup;
  const loaded = files.flatMap(({ source, skipped }) => (skipped ? [] : parseRules(source).rules));
  const overriderOf = overriderAmong([...loaded, ...requiredRules(requirements)]);
  return files.flatMap((file) => {
    const { source, skipped, layer } = file;
    if (source.fault || skipped === 'link') return checkUnread(file);
    const { text = '', path } = source;
    const { rules } = parseRules(source);
    const isCodexOwn = layer === 'user' && pathsOn(machine.platform).basename(path) === 'default.rules';
    const oneOffs = new Set(isCodexOwn ? rules.filter((rule) => isOneOff(text, rule)) : []);
    const inRules = rules.flatMap((rule) => [
      checkSecret(rule) ?? [],
      checkPattern(text, rule) ?? overridden(resolution, rule, overriderOf(rule)) ?? checkBreadth(rule) ?? [],
    ]);
    const findings = [
      ...checkUnread(file),
      ...checkSlips(file),
      ...inRules.flat(),
      ...(skipped ? [] : checkVoided(resolution, source, rules)),
      ...checkOneOffs(source, [...oneOffs]),
    ];
    return findings.map((finding) => ({
      ...finding,
      impact: skipped && finding.impact === 'unprotected' ? 'ignored' : finding.impact,
      fix: layer === 'system' ? undefined : finding.fix,
    }));
  });
}
