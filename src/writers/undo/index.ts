import { editSettings, settingsFile } from '../../model/bundle/settings.ts';
import type { Change, FileUpdate } from '../../model/core/config/change.ts';
import { inFile } from '../../model/core/config/change.ts';
import { formatOf } from '../../model/core/config/files.ts';
import { assertParsed, type ConfigFile, fileAt, type Setup, sourceAt } from '../../model/core/config/setup.ts';
import { hookHash, hookStatePath, hooksDataAt, hooksIn } from '../../model/subjects/hooks/index.ts';
import type { Edit } from '../../toml/edits.ts';
import { editsBetween } from '../../toml/edits.ts';
import { revertToml } from '../../toml/revert/index.ts';
import { sameValue, valueAt } from '../../toml/values.ts';
import { makePlan, type Plan } from '../plan.ts';
import { reversedData, undoConflict } from './data.ts';
import { undoLines } from './lines.ts';

/** Reverses one save key by key. Undefined if the file did not parse before or after, as when the save mended it. */
function undoKeys(current: ConfigFile, { path, before, after }: FileUpdate): string | undefined {
  // Codex may have turned CRLF into LF since the save, so give the old texts the current line endings.
  const eol = /\r?\n/.exec(current.text ?? '')?.[0] ?? '$&';
  const read = (text?: string): ConfigFile => settingsFile(path, text?.replace(/\r?\n/g, eol) || undefined);
  const [old, saved] = [read(before), read(after)];
  if (old.fault || saved.fault) return undefined;
  const wanted = reversedData(old, saved, current);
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
  // JSON is tried by line first, since only that brings a removed hook back as it was written.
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

/** Makes an undo's plan compare against the files from before the undone save, so old faults do not count as new. */
export function sinceSave(undo: Plan, saved: readonly FileUpdate[]): Plan {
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
