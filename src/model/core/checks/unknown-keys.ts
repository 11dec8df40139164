import { formatKey } from '../../../toml/keys.ts';
import { entriesAt, isTable, type KeyPath, type Leaf, leavesOf, sameValue, valueAt } from '../../../toml/values.ts';
import type { Catalog } from '../catalog.ts';
import { inFile, setOrRemove } from '../config/change.ts';
import { GLOB_SCAN_MAX_DEPTH, PERMISSIONS_KEY } from '../keys/access.ts';
import { APPROVAL_POLICY } from '../keys/approval.ts';
import { factsAt, realKey } from '../keys/facts.ts';
import { flagAt, isRemovedFlag } from '../keys/features.ts';
import { alternativesOf, fits, keysAt, shapeAt, shapesAt } from '../schema.ts';
import { isOlder } from '../versions.ts';
import { nearMissInLetters } from '../words.ts';
import { type ConfigEntry, defineCheck, eachValue, extendCheck, type Fault, type Remark } from './check.ts';
import { RENAMED_KEY, UNKNOWN_KEY } from './common.ts';
import { type Fix, MAX_FIXES } from './finding.ts';
import { atKey, commentOutFix, describeConflict, giveUpFix, moveFix } from './fixes.ts';
import { meantValue } from './meant-value.ts';

export const strictModeSkips = (path: KeyPath): boolean => factsAt(path.slice(0, 1)).hidesUnknownKeys === true;

/** Whether an unknown key is more likely a typo than a key from a newer Codex. */
export function isLikelyTypo(path: KeyPath): boolean {
  return nearMissInLetters(String(path.at(-1)), keysAt(path.slice(0, -1))) !== undefined;
}

/** Whether Codex refuses to start because of this unknown key. Only a few tables reject unknown keys. */
function stopsCodex({ path, value }: ConfigEntry): boolean {
  const tables = shapesAt(path.slice(0, -1)).filter((option) => option.type === 'table');
  return tables.length > 0 && tables.every(({ closed, ignored }) => closed || (ignored && !fits(ignored, value)));
}

/** The known key that an unknown key is a typo of. A key with different digits, such as `_v3`, is not a typo. */
function meantKey({ path, value }: ConfigEntry, catalog: Catalog): KeyPath | undefined {
  const parent = path.slice(0, -1);
  const candidates = keysAt(parent).filter((key) => parent.length > 1 || !isRemovedFlag(catalog, [...parent, key]));
  const near = nearMissInLetters(String(path.at(-1)), candidates);
  if (near === undefined) return undefined;
  const meant = [...parent, near];
  const shape = shapeAt(meant);
  return shape && (fits(shape, value) || meantValue(meant, value, shape) !== undefined) ? meant : undefined;
}

const denies = ({ path, value }: Leaf): boolean =>
  value === 'deny' || value === 'none' || /deny|denied/.test(path.join());

/** Reports deny rules that Codex ignores because their table's name is misspelt. */
function idleDenials({ file, path, value }: ConfigEntry, meant: KeyPath | undefined): Partial<Remark> {
  const message = `Codex ignores ${formatKey(path)}, so its deny rules do not hold.`;
  if (!meant) {
    const remedy = 'Deny paths under filesystem and hosts under network.domains, as in "~/.ssh" = "deny".';
    return { message, remedy, fixes: [] };
  }
  const rules = leavesOf(value).filter((leaf) => denies(leaf) || leaf.path.at(-1) === GLOB_SCAN_MAX_DEPTH);
  const changes = rules.flatMap((rule) => moveFix(file, [...path, ...rule.path], [...meant, ...rule.path]).changes);
  return { message, fixes: [moveFix(file, path, meant), { changes }] };
}

function unknownKey(entry: ConfigEntry, meant: KeyPath | undefined): Fault<'fatal' | 'unprotected'> {
  const { file, path, value } = entry;
  const key = formatKey(path);
  const ignored: Fault = {
    ...atKey(file, path),
    message: `Codex ignores ${key}: it is not a setting.`,
    remedy: meant ? `Did you mean ${formatKey(meant)}?` : 'Remove it, unless it is meant for a newer Codex.',
    cause: meant ? undefined : 'no such setting',
    fixes: meant ? [{ ...moveFix(file, path, meant), activates: meant }] : [commentOutFix(file, path)],
    fromSnapshot: true,
  };
  if (stopsCodex(entry)) return { ...ignored, impact: 'fatal', cause: undefined, message: `${key} is not a setting.` };
  const holdsDenials = (meant ?? path)[0] === PERMISSIONS_KEY && leavesOf(value, [String(path.at(-1))]).some(denies);
  // Codex silently ignores a misspelt table of deny rules. Clear `fromSnapshot`, or the finding would be dropped.
  if (holdsDenials)
    return { ...ignored, impact: 'unprotected', cause: undefined, fromSnapshot: false, ...idleDenials(entry, meant) };
  return meant || !strictModeSkips(path) ? ignored : { ...ignored, fixes: [] };
}

export const UNKNOWN_KEYS = extendCheck(UNKNOWN_KEY, {
  find: ({ entries, catalog }) =>
    entries
      .filter(({ path, shape }) => !shape && !(path.length === 2 && flagAt(catalog, path)) && !realKey(path))
      .map((entry, index) => unknownKey(entry, index < MAX_FIXES ? meantKey(entry, catalog) : undefined)),
});

/** Tables in which a key may rightly have the same name as a top-level key, such as `model` in `[agents.NAME]`. */
const OWN_NAMES = /^(agents\.[^.]+|desktop(\..*)?|responses_api_metadata|otel\..*|.*\.query_params)$/;
/** Tables that online guides recommend but Codex lacks. They too are searched for misplaced top-level keys. */
const GUIDE_TABLES = ['env', 'telemetry', 'updates'];

/** Whether a top-level key sits under a table's header, as happens when it is added at the end of the file. */
function isMisplaced({ file, path, value, shape }: ConfigEntry): boolean {
  const parent = path.slice(0, -1);
  const key = String(path.at(-1));
  const top = parent.length > 0 ? shapeAt([key]) : undefined;
  if (!top || top.type === 'any' || OWN_NAMES.test(parent.join('.'))) return false;
  if (isTable(value) ? key !== APPROVAL_POLICY : alternativesOf(top).every(({ type }) => type === 'table'))
    return false;
  if (!shape) return true;
  if (!fits(shape, value)) return fits(top, value);
  const isUnderHeader = file.doc.originOf(parent)?.isHeader === true;
  return !keysAt(parent).includes(key) && isUnderHeader && fits(top, value);
}

function withGuideTables(entry: ConfigEntry): ConfigEntry[] {
  const { file, path, value } = entry;
  if (path.length > 1 || !GUIDE_TABLES.includes(String(path[0]))) return [entry];
  return entriesAt(value, []).map(([key, inner]) => ({ file, path: [...path, key], value: inner, shape: undefined }));
}

function misplacedKey(entry: ConfigEntry): Remark<'ignored' | 'fatal'> {
  const { file, path, value, shape } = entry;
  const [table, key] = [formatKey(path.slice(0, -1)), String(path.at(-1))];
  const isFatal = shape ? !fits(shape, value) : stopsCodex(entry);
  const isSetAbove = valueAt(file.doc.data, [key]) !== undefined;
  // The key may be valid in this table too, say as a variable's name. If so, move it only if it is unset at the top.
  const move = moveFix(file, path, [key]);
  const fixes = isSetAbove && shape && !isFatal ? [] : [isSetAbove ? move : { ...move, activates: [key] }];
  return {
    impact: isFatal ? 'fatal' : 'ignored',
    path,
    message: `${key} is below [${table}]${isFatal ? '' : ', so it is not read as that setting'}.`,
    remedy: isSetAbove
      ? `${move.caveat ?? 'It is set at the top too.'} Keep one, there.`
      : 'Move it above the first table.',
    cause: isSetAbove ? undefined : `${file.path} ${table}`,
    fixes: isFatal ? [...fixes, giveUpFix(file, path)] : fixes,
  };
}

export const MISPLACED_KEY = defineCheck('misplaced-key', ['ignored', 'fatal'], {
  stage: 'early',
  codexDoes: 'Stops at, or ignores, a top-level key below a table header',
  fixDoes: 'Moves it to the top. A different value there stays, and is named',
  find: eachValue((entry) => withGuideTables(entry).filter(isMisplaced).map(misplacedKey)),
});

/** The value to move from a misnamed key to `to`. For a table such as `[telemetry]`, this is its `enabled` value. */
function carried({ path, value }: ConfigEntry, to: KeyPath) {
  const shape = shapeAt(to);
  if (!shape) return undefined;
  const isSwitch = (leaf: Leaf): boolean => /enable|disable|check|^mode$/.test(leaf.path.join());
  const inner = isTable(value) && !fits(shape, value) ? leavesOf(value).find(isSwitch) : { path: [], value };
  if (!inner) return undefined;
  const from = [...path, ...inner.path];
  const meant = fits(shape, inner.value) ? inner.value : meantValue(to, inner.value, shape);
  if (meant === undefined) return undefined;
  return { from, value: /disable/.test(String(from.at(-1))) ? !meant : meant };
}

function renaming(entry: ConfigEntry, to: KeyPath): Fix {
  const { file, path } = entry;
  const source = carried(entry, to);
  if (!source) return commentOutFix(file, path);
  const { from, value } = source;
  const there = valueAt(file.doc.data, to);
  const conflict = sameValue(there, value) ? undefined : describeConflict(file, from, to);
  if (there !== undefined && !isTable(there)) return { ...commentOutFix(file, path), caveat: conflict };
  const { changes, caveat } = moveFix(file, from, to);
  const retyping = inFile(file.path, value === valueAt(file.doc.data, from) ? [] : [setOrRemove(to, value)]);
  return { changes: [...changes, ...retyping], asksAboutAll: factsAt(to).renameNeedsConsent, caveat, activates: to };
}

export function renamedKey(entry: ConfigEntry, to: KeyPath): Remark {
  const fix = renaming(entry, to);
  const remedy = [`The real key is ${formatKey(to)}.`, fix.caveat ?? []].flat().join('\n');
  return { message: `Codex ignores ${formatKey(entry.path)}.`, remedy, fixes: [fix] };
}

export const RENAMED_KEYS = extendCheck(RENAMED_KEY, {
  find: eachValue((entry, { catalog }) => {
    const to = entry.shape ? undefined : realKey(entry.path);
    if (!to) return [];
    // The installed Codex may be older than the rename, in which case it reads only the old name.
    const { lastRelease } = factsAt(entry.path);
    return lastRelease && !isOlder(lastRelease, catalog.version) ? [] : renamedKey(entry, to);
  }),
});
