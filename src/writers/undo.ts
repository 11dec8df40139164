import { diff3Merge } from 'node-diff3';
import { type Change, type FileUpdate, inFile } from '../model/config/change.ts';
import {
  assertParsed,
  type ConfigFile,
  configFile,
  fileAt,
  placeOf,
  type Setup,
  sourceAt,
} from '../model/config/setup.ts';
import { Failure } from '../model/failure.ts';
import { applyToData, type Edit } from '../toml/edits.ts';
import { formatKey } from '../toml/keys.ts';
import { isTable, leavesOf, sameValue, type TomlTable, valueAt } from '../toml/values.ts';

/** The line merge is quadratic in repeated lines; past this size the merge goes by keys alone. */
const MAX_MERGED_LINES = 3000;

function conflict(what: string, file: ConfigFile, path: string[] = []): Failure {
  return new Failure(
    `Cannot undo: ${what}.`,
    'Nothing was written. Put that back as it was and undo again, or drop this step with `codex-setup undo --skip`.',
    placeOf(file, path),
  );
}

/** Reverses the saved lines and keeps later ones, or gives up where the two touch. */
function mergeLines(current: string, { before = '', after = '' }: FileUpdate): string | undefined {
  const [ours = [], base = [], theirs = []] = [current, after, before].map((text) => text.split(/(?<=\n)/));
  if (base.length > MAX_MERGED_LINES) return undefined;
  const regions = diff3Merge(ours, base, theirs);
  return regions.some((region) => region.conflict) ? undefined : regions.flatMap((region) => region.ok ?? []).join('');
}

/** Leaf by leaf, so that a key added later to a table that we made stays. */
function reversingEdits(current: ConfigFile, before: TomlTable, after: TomlTable): Edit[] {
  const removals: Edit[] = [];
  const restorations: Edit[] = [];
  const paths = new Map([...leavesOf(after), ...leavesOf(before)].map(({ path }) => [formatKey(path), path]));
  for (const [key, path] of paths) {
    const [old, saved, now] = [before, after, current.doc.data].map((data) => valueAt(data, path));
    if (sameValue(old, saved) || sameValue(old, now)) continue;
    if (!sameValue(now, saved)) throw conflict(`${key} was changed again afterwards`, current, path);
    if (old === undefined || isTable(old)) removals.push({ op: 'remove', path });
    else restorations.push({ op: 'set', path, value: old });
  }
  return [...removals, ...restorations];
}

function reverse(current: ConfigFile, update: FileUpdate): Change[] {
  const write = (text: string | undefined): Change[] => [{ op: 'write', file: update.path, text, form: update.form }];
  if (current.text === undefined) assertParsed(current);
  if (current.text === update.after || current.text === update.before) return write(update.before);
  if (current.text === undefined) throw conflict('the file was deleted afterwards', current);
  if (update.after === undefined) throw conflict('the file was made again afterwards', current);

  const merged = mergeLines(current.text, update);
  const before = configFile(update.path, update.before);
  const after = configFile(update.path, update.after);
  if (before.fault || after.fault) {
    if (merged === undefined) throw conflict('the same lines were edited afterwards', current);
    return write(merged);
  }
  const edits = reversingEdits(assertParsed(current), before.doc.data, after.doc.data);
  // Lines bring comments and spelling back, but a later line can end up under another table.
  const candidate = configFile(update.path, merged);
  const isRight =
    merged !== undefined && !candidate.fault && sameValue(candidate.doc.data, applyToData(current.doc.data, edits));
  return isRight ? write(merged) : inFile(update.path, edits);
}

/** The changes that reverse one save, and keep whatever was edited after it. */
export function undoChanges(setup: Setup, updates: readonly FileUpdate[]): Change[] {
  return updates.flatMap((update) =>
    reverse({ ...fileAt(setup, update.path), ...sourceAt(setup, update.path) }, update),
  );
}
