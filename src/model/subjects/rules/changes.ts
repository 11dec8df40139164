import type { Change } from '../../core/config/change.ts';
import { assertParsed, type Setup, type SourceFile, sourceAt } from '../../core/config/setup.ts';
import { Failure } from '../../core/failure.ts';
import { pathsOn } from '../../core/machine.ts';
import { missingPins } from './allow-risk.ts';
import { rulesFilesIn } from './files.ts';
import { argumentsOf, type Literal, type PlainRule, parseRules, type SourceRange } from './parse.ts';
import { type Decision, matchesExactly, type Pattern, patternOf, type Rule, samePattern } from './rule.ts';

export interface Splice extends SourceRange {
  text: string;
}

/** Applies text replacements. If two overlap, only the earlier one is applied. */
export function applySplices(text: string, splices: readonly Splice[]): string {
  let result = '';
  let at = 0;
  for (const splice of splices.toSorted((a, b) => a.start - b.start)) {
    if (splice.start < at) continue;
    result += text.slice(at, splice.start) + splice.text;
    at = splice.end;
  }
  return result + text.slice(at);
}

/** Writes words as Starlark strings, separated by commas. A JSON string is valid Starlark. */
export const formatWords = (words: readonly string[]): string => words.map((word) => JSON.stringify(word)).join(', ');

/** Writes a rule in the same form as Codex itself does. */
export function formatRule(pattern: Pattern, decision: Decision, justification?: string): string {
  const items = pattern.map((words) => (words.length === 1 ? formatWords(words) : `[${formatWords(words)}]`));
  const reason = justification === undefined ? '' : `, justification=${formatWords([justification])}`;
  return `prefix_rule(pattern=[${items.join(', ')}], decision="${decision}"${reason})`;
}

export function withLines(text: string, lines: readonly string[]): string {
  if (lines.length === 0) return text;
  const newline = /\r?\n/.exec(text)?.[0] ?? '\n';
  const start = text === '' || text.endsWith('\n') ? text : text + newline;
  return start + lines.map((line) => line + newline).join('');
}

/** Removes a rule's lines, with any comment on its last line. A comment above it stays, as it may cover other rules. */
export function ruleRemoval(text: string, { start, end }: PlainRule): Splice {
  const lineEnd = text.indexOf('\n', end);
  return { start, end: lineEnd < 0 ? text.length : lineEnd + 1, text: '' };
}

/** Removes an item and its comma from a list. If the item is alone on its line, the whole line is removed. */
export function itemRemoval(text: string, list: Literal, item: Literal): Splice {
  const [after = ''] = /^ *,? *(\r?\n)?/.exec(text.slice(item.end, list.end)) ?? [];
  const lineStart = text.lastIndexOf('\n', item.start) + 1;
  if (after.endsWith('\n') && text.slice(lineStart, item.start).trim() === '')
    return { start: lineStart, end: item.end + after.length, text: '' };
  if (after.includes(',')) return { start: item.start, end: item.end + after.replace(/\r?\n/, '').length, text: '' };
  const [before = ''] = /, *$/.exec(text.slice(list.start, item.start)) ?? [];
  return { start: item.start - before.length, end: item.end, text: '' };
}

/** Removes one command from a rule. Undefined if that is impossible, as with several lists of alternatives. */
function wordsRemoval(text: string, rule: PlainRule, words: readonly string[]): Splice[] | undefined {
  const choices = rule.pattern.flatMap((alternatives, index) => (new Set(alternatives).size > 1 ? index : []));
  const [position, ...others] = choices;
  if (position === undefined) return [ruleRemoval(text, rule)];
  const list = argumentsOf(text, rule).get('pattern')?.items?.[position];
  if (others.length > 0 || !list?.items) return undefined;
  return list.items.filter((item) => item.text === words[position]).map((item) => itemRemoval(text, list, item));
}

/** The rules files that Codex reads in these folders. Throws if one is unreadable, as an edit would miss its rules. */
export function editableRulesFiles(setup: Setup, folders: readonly string[]): SourceFile[] {
  return folders.flatMap((folder) => rulesFilesIn(setup, folder).filter(({ isLink }) => !isLink)).map(assertParsed);
}

/** The file that a new rule goes in. Throws if the file is a link, or if its folder cannot be read. */
export function rulesFileToWrite(setup: Setup, folder: string, name: string): SourceFile {
  editableRulesFiles(setup, [folder]);
  const file = sourceAt(setup, pathsOn(setup.machine.platform).join(folder, name));
  if (!file.isLink) return file;
  throw new Failure(
    'It is a symbolic link, and Codex never loads such a rules file.',
    'Nothing was written. Put a copy there, or make the whole rules folder the link.',
    { file: file.path },
  );
}

/** Takes a command out of every rule in the file that names it, unless the rule's decision is `kept`. */
function withoutWords(file: SourceFile, words: readonly string[], kept?: Decision): SourceFile {
  const { path, text = '' } = file;
  const splices = parseRules(file).rules.flatMap((rule) => {
    if (!matchesExactly(rule.pattern, words) || rule.decision === kept) return [];
    const removal = wordsRemoval(text, rule, words);
    if (removal) return removal;
    throw new Failure(
      'This rule has several lists of alternatives, so one command cannot be taken out of it.',
      'Nothing was written. Edit that line by hand.',
      { file: path, line: rule.line },
    );
  });
  return splices.length === 0 ? file : { path, text: applySplices(text, splices) };
}

const toChanges = (before: readonly SourceFile[], after: readonly SourceFile[]): Change[] =>
  after.flatMap((file) => (before.includes(file) ? [] : { op: 'write', file: file.path, text: file.text }));

export function removeRule(setup: Setup, folders: readonly string[], words: readonly string[]): Change[] {
  const files = editableRulesFiles(setup, folders);
  const after = files.map((file) => withoutWords(file, words));
  return toChanges(files, after);
}

/**
 * Adds a rule with this decision for each command, in the last folder's `default.rules`. A rule in these folders that
 * gives the same command another decision is removed, since the stricter of the two would win.
 */
export function setRules(
  setup: Setup,
  folders: readonly string[],
  commands: readonly string[][],
  decision: Decision,
): Change[] {
  const before = editableRulesFiles(setup, folders);
  const files = before.map((file) => commands.reduce((current, words) => withoutWords(current, words, decision), file));
  const known = files.flatMap((file) => parseRules(file).rules);
  const missing = commands.filter((words) => !known.some(({ pattern }) => matchesExactly(pattern, words)));
  if (missing.length === 0) return toChanges(before, files);
  const target = rulesFileToWrite(setup, folders.at(-1) ?? '', 'default.rules');
  const { text = '' } = files.find(({ path }) => path === target.path) ?? target;
  const patterns = missing.map(patternOf);
  const pins = decision === 'allow' ? missingPins(patterns, files) : [];
  const lines = [...pins, ...patterns.map((pattern) => formatRule(pattern, decision))];
  return [...toChanges(before, files), { op: 'write', file: target.path, text: withLines(text, lines) }];
}

/** Codex cannot switch a rule off, so we comment it out by putting this prefix before each of its lines. */
const OFF = '# off: ';
const OFF_AT_LINE_START = new RegExp(`^${OFF}`, 'gm');

export interface SwitchedRule extends PlainRule {
  isOff: boolean;
}

/** A file's rules, including those that are switched off. Offsets refer to the text with every rule switched on. */
export function switchedRules(file: SourceFile): SwitchedRule[] {
  const { path, text = '' } = file;
  const allOn = text.replace(OFF_AT_LINE_START, '');
  const lines = allOn === text ? [] : text.split('\n');
  const { rules } = parseRules(allOn === text ? file : { path, text: allOn });
  return rules.map((rule) => ({ ...rule, isOff: lines[rule.line - 1]?.startsWith(OFF) ?? false }));
}

/** Finds the rule again in the file as it is now, and rewrites its lines. */
function rewriting(setup: Setup, rule: Rule, rewrite: (line: string, isLast: boolean) => string | []): Change[] {
  const file = sourceAt(setup, rule.file);
  const { text = '' } = file;
  const allOn = text.replace(OFF_AT_LINE_START, '');
  const twins = switchedRules(file).filter(
    ({ decision, pattern }) => decision === rule.decision && samePattern(pattern, rule.pattern),
  );
  const owned = twins.flatMap(({ line, start, end }) => {
    const ruleLines = allOn.slice(start, end).split('\n');
    return ruleLines.map((_, index) => line - 1 + index);
  });
  const lines = text
    .split(/(?<=\n)/)
    .flatMap((line, index) => (owned.includes(index) ? rewrite(line, index === owned.at(-1)) : line));
  return [{ op: 'write', file: rule.file, text: lines.join('') }];
}

export const switchingRule = (setup: Setup, rule: Rule, on: boolean): Change[] =>
  rewriting(setup, rule, (line) => (on ? '' : OFF) + line.replace(OFF_AT_LINE_START, ''));

export const droppingRule = (setup: Setup, rule: Rule): Change[] => rewriting(setup, rule, () => []);

/** Replaces a rule, and keeps its justification. Its `match` examples are dropped, since they may no longer fit. */
export function replacingRule(setup: Setup, rule: Rule, pattern: Pattern, decision: Decision): Change[] {
  const call = formatRule(pattern, decision, rule.justification);
  return rewriting(setup, rule, (line, isLast) =>
    isLast ? call + (/\)(\s*(#[^\n]*)?\n?)$/.exec(line)?.[1] ?? '\n') : [],
  );
}
