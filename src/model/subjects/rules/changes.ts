import { type Change, previewChanges } from '../../core/config/change.ts';
import { isProjectFile } from '../../core/config/files.ts';
import { assertParsed, type Setup, type SourceFile, sourceAt } from '../../core/config/setup.ts';
import { Failure } from '../../core/failure.ts';
import { pathsOn } from '../../core/machine.ts';
import { missingHostExecutables } from './allow-risk.ts';
import { rulesFilesIn, rulesFolderFor } from './files.ts';
import { argumentOf, type Literal, type PlainRule, parseRules, type SourceRange, tokensOf } from './parse.ts';
import { type Decision, matchesExactly, type Pattern, patternOf, type Rule, samePattern } from './rule.ts';

export type Splice = SourceRange & { text: string };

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

/** Removes a rule's lines and its trailing comment. A comment above the rule stays, as it may describe others too. */
export function ruleRemoval(text: string, { start, end }: PlainRule): Splice {
  const lineEnd = text.indexOf('\n', end);
  return { start, end: lineEnd < 0 ? text.length : lineEnd + 1, text: '' };
}

export function withoutRules(text: string, rules: readonly PlainRule[]): string {
  const removals = rules.map((rule) => ruleRemoval(text, rule));
  return applySplices(text, removals);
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

/** Removes one command from a rule's alternatives. If the rule has no alternatives, the whole rule is removed. */
function commandRemoval(text: string, rule: PlainRule, words: readonly string[]): Splice[] {
  const [position, ...others] = rule.pattern.flatMap((choices, index) => (new Set(choices).size > 1 ? index : []));
  if (position === undefined) return [ruleRemoval(text, rule)];
  const list = argumentOf(text, rule, 'pattern')?.items?.[position];
  if (others.length === 0 && list?.items)
    return list.items.filter((item) => item.text === words[position]).map((item) => itemRemoval(text, list, item));
  const message = 'This rule has several lists of alternatives, so one command cannot be taken out of it.';
  throw new Failure(message, 'Nothing was written. Edit that line by hand.', { file: rule.file, line: rule.line });
}

/** The project's rules folders if `file` is a project's config, or else the user's. New rules go in the last folder. */
export function foldersBeside(setup: Setup, file: string): string[] {
  const configs = isProjectFile(setup, file) ? setup.project.folders.map(({ config }) => config.path) : [];
  return [...configs.filter((other) => other !== file), file].map((config) => rulesFolderFor(setup, config));
}

/** The rules files that Codex reads in these folders. Throws if one is unreadable, as an edit would miss its rules. */
function editableFiles(setup: Setup, folders: readonly string[]): SourceFile[] {
  return folders.flatMap((folder) => rulesFilesIn(setup, folder).filter(({ isLink }) => !isLink)).map(assertParsed);
}

export const rulesIn = (setup: Setup, folders: readonly string[]): Rule[] =>
  editableFiles(setup, folders).flatMap((file) => parseRules(file).rules);

/** The file that a new rule goes in. Throws if the file is a link, or if its folder cannot be read. */
export function rulesFileToWrite(setup: Setup, folder: string, name: string): SourceFile {
  editableFiles(setup, [folder]);
  const file = sourceAt(setup, pathsOn(setup.machine.platform).join(folder, name));
  if (!file.isLink) return file;
  const remedy = 'Nothing was written. Put a copy there, or make the whole rules folder the link.';
  throw new Failure('It is a symbolic link, and Codex never loads such a rules file.', remedy, { file: file.path });
}

/** Removes the commands from every rule in these folders. Rules whose decision equals `kept` are left alone. */
export function removeRules(setup: Setup, folders: string[], commands: string[][], kept?: Decision): Change[] {
  const without = (file: SourceFile, words: string[]): SourceFile => {
    const { path, text = '' } = file;
    const naming = parseRules(file).rules.filter((one) => one.decision !== kept && matchesExactly(one.pattern, words));
    const removals = naming.flatMap((rule) => commandRemoval(text, rule, words));
    return naming.length === 0 ? file : { path, text: applySplices(text, removals) };
  };
  return editableFiles(setup, folders).flatMap((file) => {
    const { path, text } = commands.reduce(without, file);
    return text === file.text ? [] : { op: 'write', file: path, text };
  });
}

/**
 * Adds a rule with this decision for each command, in the last folder's `default.rules`. Any rule in these folders that
 * gives the command another decision is removed, since a stricter old rule would override the new one.
 */
export function setRules(setup: Setup, folders: string[], commands: string[][], decision: Decision): Change[] {
  const removals = removeRules(setup, folders, commands, decision);
  const after = previewChanges(setup, removals);
  const known = rulesIn(after, folders);
  const isNew = (words: string[]): boolean => !known.some(({ pattern }) => matchesExactly(pattern, words));
  const missing = commands.filter(isNew).map(patternOf);
  if (missing.length === 0) return removals;
  const { path, text = '' } = rulesFileToWrite(after, folders.at(-1) ?? '', 'default.rules');
  const pins = decision === 'allow' ? missingHostExecutables(missing, editableFiles(after, folders)) : [];
  const lines = [...pins, ...missing.map((pattern) => formatRule(pattern, decision))];
  return [...removals, { op: 'write', file: path, text: withLines(text, lines) }];
}

/** Codex cannot switch a rule off, so we comment it out by putting this prefix before each of its lines. */
const OFF = '# off: ';
const OFF_AT_LINE_START = new RegExp(`^${OFF}`, 'gm');

export type SwitchedRule = PlainRule & { isOff: boolean };

/** A file's rules, including those that are switched off. Offsets refer to the text with every rule switched on. */
export function switchedRules(file: SourceFile): SwitchedRule[] {
  const { path, text = '' } = file;
  const allOn = text.replace(OFF_AT_LINE_START, '');
  const lines = allOn === text ? [] : text.split('\n');
  const { rules } = parseRules(allOn === text ? file : { path, text: allOn });
  return rules.map((rule) => ({ ...rule, isOff: lines[rule.line - 1]?.startsWith(OFF) ?? false }));
}

/** Finds the rule in the file's current text, and passes each of its lines through `rewrite`. */
function rewriting(setup: Setup, rule: Rule, rewrite: (line: string, isLast: boolean) => string | []): Change[] {
  const file = sourceAt(setup, rule.file);
  const { text = '' } = file;
  const allOn = text.replace(OFF_AT_LINE_START, '');
  const twins = switchedRules(file).filter(
    ({ decision, pattern }) => decision === rule.decision && samePattern(pattern, rule.pattern),
  );
  const linesOf = ({ start, end }: SourceRange): string[] => allOn.slice(start, end).split('\n');
  const owned = twins.flatMap((twin) => linesOf(twin).map((_, index) => twin.line - 1 + index));
  const lines = text
    .split(/(?<=\n)/)
    .flatMap((line, index) => (owned.includes(index) ? rewrite(line, index === owned.at(-1)) : line));
  return [{ op: 'write', file: rule.file, text: lines.join('') }];
}

export const switchingRule = (setup: Setup, rule: Rule, on: boolean): Change[] =>
  rewriting(setup, rule, (line) => (on ? '' : OFF) + line.replace(OFF_AT_LINE_START, ''));

export const droppingRule = (setup: Setup, rule: Rule): Change[] => rewriting(setup, rule, () => []);

/** Replaces a rule, and keeps its justification. Its `match` examples are dropped, as they may not fit the new rule. */
export function replacingRule(setup: Setup, rule: Rule, pattern: Pattern, decision: Decision): Change[] {
  const call = formatRule(pattern, decision, rule.justification);
  const afterCall = (line: string): string => /\)(\s*(#[^\n]*)?\n?)$/.exec(line)?.[1] ?? '\n';
  return rewriting(setup, rule, (line, isLast) => (isLast ? call + afterCall(line) : []));
}

/**
 * Copies a rules file, and replaces each rule's justification with its file and line. When a rule matches, Codex
 * reports only its justification and not its location, so the copy makes Codex reveal the location.
 */
export function tracedCopy({ path, text = '' }: SourceFile): SourceFile {
  const tokens = tokensOf(text).filter(({ type }) => type !== 'gap');
  const splices = tokens.flatMap(({ text: name, offset, line }, at) => {
    if (name !== 'prefix_rule' || tokens[at - 1]?.text === 'def' || tokens[at + 1]?.text === '=') return [];
    const place = formatWords([JSON.stringify({ file: path, line })]);
    const traced = `(lambda pattern, decision="allow", *a, **k: prefix_rule(pattern, decision, justification=${place}))`;
    return { start: offset, end: offset + name.length, text: traced };
  });
  return { path, text: applySplices(text, splices) };
}
