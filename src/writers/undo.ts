import { editSettings, settingsFile } from '../model/bundle/settings.ts';
import { type Change, type FileUpdate, inFile } from '../model/core/config/change.ts';
import { formatOf } from '../model/core/config/files.ts';
import { assertParsed, type ConfigFile, fileAt, placeOf, type Setup, sourceAt } from '../model/core/config/setup.ts';
import { Failure, type Place } from '../model/core/failure.ts';
import { hookHash, hookStatePath, hooksDataAt, hooksIn } from '../model/subjects/hooks/index.ts';
import { type Edit, editsBetween } from '../toml/edits.ts';
import { formatKey } from '../toml/keys.ts';
import { entriesAt, isTable, namesAt, newTable, sameValue, type TomlValue, valueAt } from '../toml/values.ts';
import { revertToml } from '../toml/write/revert.ts';
import { type Hunk, hunksBetween, splitLines } from './merge/lines.ts';
import { makePlan, type Plan } from './plan.ts';

const SETTLE = 'Put that back as it was and undo again, or drop this step with `codex-setup undo --skip`.';

const undoConflict = (what: string, place: Place): Failure =>
  new Failure(`Cannot undo: ${what}.`, `Nothing was written. ${SETTLE}`, place);

type MaybeValue = TomlValue | undefined;

/** Like `sameValue`, but `5.0` equals `5`, since Codex rewrites MCP server timeouts as floats. */
function meansSame(a: MaybeValue, b: MaybeValue): boolean {
  return sameValue(a, b) || (typeof a === 'number' && typeof b === 'bigint' && a === Number(b));
}

const isTableList = (value: MaybeValue): value is TomlValue[] => Array.isArray(value) && value.every(isTable);

/** `list` minus `others`, where each of `others` removes at most one equal item. */
function lacking(list: readonly TomlValue[], others: readonly TomlValue[]): TomlValue[] {
  const left = [...list];
  for (const other of others) {
    const index = left.findIndex((item) => sameValue(item, other));
    if (index !== -1) left.splice(index, 1);
  }
  return left;
}

/**
 * Undoes a save in a list of tables, such as hooks, item by item. Returns undefined for other lists, such as a
 * command's arguments. Also returns undefined if an item that the save added has since been edited.
 */
function reversedList(old: MaybeValue = [], saved: MaybeValue = [], now: MaybeValue = []): TomlValue[] | undefined {
  if (!isTableList(old) || !isTableList(saved) || !isTableList(now)) return undefined;
  const [added, removed] = [lacking(saved, old), lacking(old, saved)];
  const onlyReorders = added.length === 0 && removed.length === 0;
  if (onlyReorders || lacking(added, now).length > 0) return undefined;
  const items = lacking(now, added);
  for (const item of lacking(removed, lacking(now, saved))) items.splice(old.indexOf(item), 0, item);
  return items;
}

/** Undoes what a save did to one value, or throws on a conflict. In a table, keys added after the save are kept. */
function reversedValue(file: ConfigFile, path: string[], [old, saved, now]: MaybeValue[]): MaybeValue {
  if (sameValue(old, saved) || meansSame(now, old)) return now;
  if (meansSame(now, saved)) return old;
  const items = reversedList(old, saved, now);
  if (items) return items.length > 0 || sameValue(old, []) ? items : undefined;
  const values = [old, saved, now];
  if (!values.every((value) => value === undefined || isTable(value))) {
    throw undoConflict(`${formatKey(path)} was changed again afterwards`, placeOf(file, path));
  }
  const keys = new Set(values.flatMap((value) => namesAt(value, [])));
  const entries = [...keys].flatMap((key) => {
    const inner = values.map((value) => valueAt(value, [key]));
    const value = reversedValue(file, [...path, key], inner);
    return value === undefined ? [] : [[key, value] as const];
  });
  return entries.length > 0 || (old && now) ? newTable(entries) : undefined;
}

const linesOf = (text: string): string[] => splitLines(text.replace(/^\uFEFF/, ''));

const overlap = (a: Hunk, b: Hunk): boolean => a.start < b.end && b.start < a.end;
const isSame = (a: Hunk, b: Hunk): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Undoes a save line by line and keeps later edits. Returns undefined if a later edit touched the same lines. */
export function undoLines(current: string, before: string, after: string): string | undefined {
  const [saved, lines] = [linesOf(after), linesOf(current)];
  const later = hunksBetween(saved, lines);
  const ours = hunksBetween(saved, linesOf(before)).filter((hunk) => !later.some((other) => isSame(hunk, other)));
  if (ours.some((hunk) => later.some((other) => overlap(hunk, other)))) return undefined;

  const eol = /\r?\n/.exec(current)?.[0] ?? '\n';
  for (const hunk of ours.toReversed()) {
    const above = later.filter(({ start, end }) => end <= hunk.start && start < hunk.end);
    const shift = above.reduce((sum, other) => sum + other.lines.length - (other.end - other.start), 0);
    lines.splice(hunk.start + shift, hunk.end - hunk.start, hunk.lines.map((line) => line + eol).join(''));
  }
  const parts = lines.filter(Boolean);
  const ended = parts.map((part, index) => (part.endsWith('\n') || index === parts.length - 1 ? part : part + eol));
  return (current.startsWith('\uFEFF') ? '\uFEFF' : '') + ended.join('');
}

/** Undoes a save key by key. Returns undefined if the text that the save replaced or wrote has a syntax error. */
function undoKeys(current: ConfigFile, { path, before, after }: FileUpdate): string | undefined {
  // Codex may have turned CRLF into LF since the save, so give the old texts the current line endings.
  const eol = /\r?\n/.exec(current.text ?? '')?.[0] ?? '$&';
  const read = (text?: string): ConfigFile => settingsFile(path, text?.replace(/\r?\n/g, eol) || undefined);
  const [old, saved] = [read(before), read(after)];
  if (old.fault || saved.fault) return undefined;
  const versions = [old, saved, assertParsed(current)].map(({ doc }) => doc.data);
  const wanted = newTable(entriesAt(reversedValue(current, [], versions), []));
  if (path.endsWith('.json')) return editSettings(current, editsBetween(current.doc.data, wanted)).text;
  return revertToml({ before: old.doc, after: saved.doc, current: current.doc }, wanted);
}

function reversedText(setup: Setup, update: FileUpdate): string | undefined {
  const { path, before, after } = update;
  const current = sourceAt(setup, path);
  const { text } = current;
  if (text === undefined) assertParsed(current);
  if (text === after || text === before) return before;
  if (text === undefined) throw undoConflict('the file was deleted afterwards', { file: path });
  if (after === undefined) throw undoConflict('the file was made again afterwards', { file: path });
  const format = formatOf(setup, path);
  // For JSON, try undoing line by line first. Only that restores a removed hook with its original formatting.
  const merged =
    (format === 'toml' ? undoKeys(fileAt(setup, path), update) : undefined) ??
    undoLines(text, before ?? '', after) ??
    (format === 'json' ? undoKeys(settingsFile(path, text), update) : undefined);
  if (merged === undefined) throw undoConflict('the same lines were edited afterwards', { file: path });
  return before === undefined && merged.trim() === '' ? undefined : merged;
}

function writing({ path, form }: FileUpdate, text: string | undefined): Change {
  return { op: 'write', file: path, text, form };
}

/** The changes that reverse one save, and keep whatever was edited after it. */
export function undoChanges(setup: Setup, updates: readonly FileUpdate[]): Change[] {
  const reversed = updates.map((update) => ({ update, text: reversedText(setup, update) }));
  const writes = reversed.map(({ update, text }) => writing(update, text));
  const merged = reversed.filter(({ update, text }) => text !== update.before);
  if (merged.length === 0) return writes;
  const { after } = makePlan(setup, writes);
  return [...writes, ...merged.flatMap(({ update }) => keepingHookTrust(setup, after, update.path))];
}

/**
 * Makes the checks compare an undo with the files as they were before the save. An error that those files already had
 * is then not blamed on the undo.
 */
export function judgedAgainstOriginals(undo: Plan, saved: readonly FileUpdate[]): Plan {
  const originals = saved.map((update) => writing(update, update.before));
  return { ...undo, before: makePlan(undo.before, originals).after };
}

/** Finds the hooks in `file` that changed position. Returns the old and new config path of each one's trust record. */
function movedHooks(before: Setup, after: Setup, file: string): { from: string[]; to: string[] }[] {
  const unmatched = hooksIn(hooksDataAt(before, file)).map((hook) => ({ hook, hash: hookHash(before, hook) }));
  return hooksIn(hooksDataAt(after, file)).flatMap((hook) => {
    const hash = hookHash(after, hook);
    const index = unmatched.findIndex((old) => old.hash === hash);
    const [old] = index === -1 ? [] : unmatched.splice(index, 1);
    if (!old || old.hook.path.join() === hook.path.join()) return [];
    return { from: hookStatePath(before, file, old.hook), to: hookStatePath(after, file, hook) };
  });
}

/** Codex records a hook's trust under its position. If an undo moves a hook, this moves the trust record with it. */
function keepingHookTrust(before: Setup, after: Setup, file: string): Change[] {
  const moves = movedHooks(before, after, file);
  return [after.user, ...after.overlays.values()].flatMap(({ path, doc }) => {
    const records = fileAt(before, path).doc.data;
    const sets = moves.flatMap(({ from, to }): Edit | [] => {
      const value = valueAt(records, from);
      return value === undefined || sameValue(value, valueAt(doc.data, to)) ? [] : { op: 'set', path: to, value };
    });
    const isLeftOver = (from: string[]): boolean =>
      !moves.some(({ to }) => sameValue(to, from)) && sameValue(valueAt(records, from), valueAt(doc.data, from));
    const removals = moves.flatMap(({ from }): Edit | [] => (isLeftOver(from) ? { op: 'remove', path: from } : []));
    return sets.length > 0 ? inFile(path, [...sets, ...removals]) : [];
  });
}
