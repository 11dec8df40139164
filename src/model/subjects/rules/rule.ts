import { type Place, UsageFailure } from '../../core/failure.ts';
import { maskValue } from '../../core/secrets/mask.ts';
import { shortListOf } from '../../core/words.ts';

/** The decisions, from the weakest to the strictest. Of all the rules that match a command, the strictest wins. */
export const DECISIONS = ['allow', 'prompt', 'forbidden'] as const;
export type Decision = (typeof DECISIONS)[number];

/** The first words of the commands that a rule matches. Each position lists the alternatives for that word. */
export type Pattern = readonly (readonly string[])[];

export interface Rule extends Place {
  pattern: Pattern;
  decision: Decision;
  justification?: string;
}

export const isDecision = (word: string): word is Decision => DECISIONS.some((decision) => decision === word);

export const isStricter = (a: Decision, b: Decision): boolean => DECISIONS.indexOf(a) > DECISIONS.indexOf(b);

export const patternOf = (words: readonly string[]): Pattern => words.map((word) => [word]);

/** Reads words with `|` between alternatives, as in `git add|commit`. */
export const parsePattern = (text: string): Pattern => text.split(' ').map((words) => words.split('|'));

export const programName = (word: string): string => word.slice(word.search(/[^\\/]*$/));

/** The first `limit` commands that a pattern stands for: `git add|commit` gives `git add` and `git commit`. */
export function expandPattern(pattern: Pattern, limit = Infinity): string[][] {
  return pattern.reduce<string[][]>(
    (starts, words) => starts.flatMap((start) => words.map((word) => [...start, word])).slice(0, limit),
    [[]],
  );
}

/** Whether `wide` matches every command that `narrow` matches. */
export function covers(wide: Pattern, narrow: Pattern): boolean {
  return wide.every((words, index) => narrow[index]?.every((word) => words.includes(word)));
}

export const samePattern = (a: Pattern, b: Pattern): boolean => covers(a, b) && covers(b, a);

export function matchesCommand(pattern: Pattern, command: readonly string[]): boolean {
  return pattern.every((words, index) => index < command.length && words.includes(command[index] ?? ''));
}

/** Whether the pattern matches the whole command `words`, and not just a prefix of it. */
export function matchesExactly(pattern: Pattern, words: readonly string[]): boolean {
  return pattern.length === words.length && matchesCommand(pattern, words);
}

/** The rules that match a command. Codex tries a program's full path first, and its bare name only if none matches. */
export function matchingRules(rules: readonly Rule[], [program = '', ...args]: readonly string[]): Rule[] {
  const matching = (name: string): Rule[] => rules.filter(({ pattern }) => matchesCommand(pattern, [name, ...args]));
  const exact = matching(program);
  return exact.length > 0 ? exact : matching(programName(program));
}

/** The rule that wins among several that match: the strictest, and among those the one with the longest pattern. */
export function strictestRule<Known extends Rule>(rules: readonly Known[]): Known | undefined {
  const rank = ({ decision }: Rule): number => DECISIONS.indexOf(decision);
  return rules.toSorted((a, b) => rank(b) - rank(a) || b.pattern.length - a.pattern.length)[0];
}

/** Picks the rule that Codex obeys. A rule for the program's full path wins over any rule for its bare name. */
export function decidingRule(fromFiles: Rule[], required: Rule[], words: string[]): Rule | undefined {
  const all = [...matchingRules(required, words), ...fromFiles];
  const [program = ''] = words;
  const byPath = program === programName(program) ? [] : all.filter(({ pattern }) => pattern[0]?.includes(program));
  return strictestRule(byPath.length > 0 ? byPath : all);
}

/** Builds a lookup from a rule to a stricter rule that matches all the same commands, and so overrides it. */
export function overridingRuleFinder(rules: readonly Rule[]): (rule: Rule) => Rule | undefined {
  const byProgram = new Map<string, Rule[]>();
  for (const rule of rules.filter(({ decision }) => decision !== 'allow'))
    for (const program of rule.pattern[0] ?? [])
      if (!byProgram.get(program)?.push(rule)) byProgram.set(program, [rule]);
  return (rule) =>
    byProgram
      .get(rule.pattern[0]?.[0] ?? '')
      ?.find((other) => isStricter(other.decision, rule.decision) && covers(other.pattern, rule.pattern));
}

/** For each decision, the subcommand of `codex-setup rules` that writes it. */
export const RULE_VERBS = { allow: 'allow', prompt: 'ask', forbidden: 'forbid' } as const;

/** How many of the rules have each decision, as in "2 allow, 1 forbid". */
export function countByDecision(rules: readonly Rule[], words: Record<Decision, string>): string {
  const countOf = (decision: Decision): number => rules.filter((rule) => rule.decision === decision).length;
  return DECISIONS.filter(countOf)
    .map((decision) => `${countOf(decision)} ${words[decision]}`)
    .join(', ');
}

/** Quotes a word only if a shell would change it. Extra quotes would change how Codex treats a word like `HEAD~1`. */
function shellWord(word: string): string {
  return /[\s'"\\$`*?[\]&|;<>()]|^[~#]|^$|\{.*(,|\.\.).*\}/s.test(word) ? `'${word.replaceAll("'", "'\\''")}'` : word;
}

export const shellLine = (words: readonly string[]): string => words.map(shellWord).join(' ');

/** Joins a command's arguments into a shell line. A single argument is already a shell line. */
export function typedLine(args: readonly string[], example: string): string {
  const line = args.length === 1 ? (args[0] ?? '') : shellLine(args);
  if (line.trim() === '') throw new UsageFailure('The command is empty.', `Try \`codex-setup ${example}\`.`);
  return line;
}

/** Masks the secrets in a pattern. Words are masked together, since `--token` marks the next word as secret. */
export function maskedPattern(pattern: Pattern): Pattern {
  // Use `concat`, since `flat` is several times slower, which matters with thousands of rules.
  const written = ([] as string[]).concat(...pattern);
  const masked = maskValue(['command'], written) as string[];
  return masked === written ? pattern : pattern.map((words) => masked.splice(0, words.length));
}

const MAX_WORD = 60;

function describeWord(word: string): string {
  const isMask = /^[\w=:-]*\*{8}$/.test(word);
  return isMask ? word : shellWord(word.length > MAX_WORD ? `${word.slice(0, MAX_WORD - 1)}…` : word);
}

/** A pattern as text for the user, such as `git push {-f,--force}`, with secrets masked. */
export function describePattern(pattern: Pattern): string {
  return maskedPattern(pattern)
    .map((words) => (words.length === 1 ? describeWord(words[0] ?? '') : `{${words.map(describeWord).join()}}`))
    .join(' ');
}

/** A command for use in a sentence: in backticks, with secrets masked. */
export const quotedWords = (words: readonly string[]): string => `\`${describePattern(patternOf(words))}\``;

/** Lists up to `limit` of the commands that the rules match. Short patterns come first, as they match the most. */
export function nameCommands(rules: readonly Rule[], limit: number): string {
  const widest = rules.toSorted((a, b) => a.pattern.length - b.pattern.length).slice(0, limit);
  const shown = widest.flatMap(({ pattern }) => expandPattern(pattern, limit)).slice(0, limit);
  const total = rules.reduce((sum, { pattern }) => sum + pattern.reduce((count, words) => count * words.length, 1), 0);
  const names = shown.map((words) => describePattern(patternOf(words)));
  return shortListOf(names, limit, total);
}

const NO_OPERATORS = 'Codex splits a line at a pipe or `&&`, and applies no rule to one with a redirect';

/** Why a word in a pattern can never match as intended, as with `*` or `&&`. Undefined if the word is fine. */
export function whyDead(word: string, position: number): string | undefined {
  if (/^(\||\|\||&&|&|[12]?>>?|<|2>&1)$/.test(word)) return NO_OPERATORS;
  if (/^(\*\*?|\.\*|[\w-]+:\*)$/.test(word) || (position === 0 && word.includes('*')))
    return 'a pattern has no wildcards, and already matches whatever follows it';
  if (/^(~|\$\{?HOME\}?)(\/\S*)?$/.test(word) || (position === 0 && /^(\$|\w+=)/.test(word)))
    return 'Codex applies no rule to a line with `~`, a `$VARIABLE` or a `NAME=value` in front';
  const spaces = 'each word of a command needs a string of its own';
  // After the program, a word with spaces is usually a quoted message or script, unless it clearly holds a flag.
  if (position > 0) return position === 1 && /^(-[\w-]+ \S|[a-z-]+ -[\w-]+( |$))/.test(word) ? spaces : undefined;
  if (word === '') return 'no program has an empty name';
  return /\s/.test(/^([A-Za-z]:)?[\\/]/.test(word) ? programName(word) : word) ? spaces : undefined;
}

export function assertCanMatch(words: readonly string[]): void {
  for (const [position, word] of words.entries()) {
    const reason = word === ';' ? NO_OPERATORS : whyDead(word, position);
    const remedy = 'Give the plain words that the command starts with, such as git push.';
    if (reason) throw new UsageFailure(`A rule with ${JSON.stringify(word)} would never match: ${reason}.`, remedy);
  }
}

/** Groups of equivalent commands. Rules match literal words, so a rule for `rm -rf` misses `rm -fr`. */
const SPELLINGS = [
  'git push --force, git push -f, git push --force-with-lease, git push origin --force, git push origin -f, git push origin --force-with-lease',
  'git push --delete, git push -d, git push origin --delete, git push origin -d',
  'git clean -f, git clean --force, git clean -fd, git clean -df, git clean -fx, git clean -xf, git clean -fdx, git clean -xdf, git clean -dfx, git clean -xfd, git clean -fxd',
  'git branch -D, git branch --delete --force, git branch -d -f',
  'git commit --no-verify, git commit -n',
  'git checkout --force, git checkout -f',
  'rm -rf, rm -fr, rm -Rf, rm -fR, rm -r -f, rm -f -r, rm --recursive --force',
  'rm -r, rm -R, rm --recursive, rm -rf, rm -fr, rm -Rf, rm -fR',
  'chmod -R, chmod --recursive',
  'chown -R, chown --recursive',
  'npm install, npm i, npm add',
  'npm publish, pnpm publish, yarn publish, yarn npm publish, bun publish',
  'pip install, pip3 install, python -m pip install, python3 -m pip install',
  'docker rm, docker container rm',
  'docker rmi, docker image rm',
  'docker push, docker image push',
  'terraform destroy, terraform apply -destroy',
  'sudo, doas',
].map((group) => group.split(', ').map((command) => command.split(' ')));

/** The other common spellings of a command, each followed by the command's remaining arguments. */
export function otherSpellings(words: readonly string[]): string[][] {
  for (const group of SPELLINGS) {
    const typed = group.find((spelling) => matchesCommand(patternOf(spelling), words));
    if (typed) return group.filter((other) => other !== typed).map((other) => [...other, ...words.slice(typed.length)]);
  }
  return [];
}
