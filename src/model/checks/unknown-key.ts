import { formatKey } from '../../toml/keys.ts';
import { type KeyPath, type Leaf, leavesOf, type TomlValue } from '../../toml/values.ts';
import { type Catalog, isRemovedFeature } from '../catalog.ts';
import { fits, keysAt, optionsOf, shapeAt } from '../config/schema.ts';
import { realKey } from '../subjects/fields.ts';
import { nearMissInLetters } from '../words.ts';
import { type Finding, MAX_FIXES } from './finding.ts';
import type { Check, ConfigEntry } from './input.ts';
import { meantValue } from './meant-value.ts';
import { at, commentingOut, moving } from './parts.ts';

/** Tables in which even Codex's strict mode passes an unknown key. */
const UNCHECKED_TABLES: ReadonlySet<unknown> = new Set([
  'permissions',
  'hooks',
  'approval_policy',
  'agents',
  'apps',
  'tools',
]);

export function isUnchecked(path: KeyPath): boolean {
  return UNCHECKED_TABLES.has(path[0]);
}

/** Whether an unknown key is more likely a misspelt one than one of a newer Codex. */
export function isSlip(path: KeyPath): boolean {
  return nearMissInLetters(String(path.at(-1)), keysAt(path.slice(0, -1))) !== undefined;
}

/** Most tables pass over a key that they do not know. A few refuse it, or refuse some kinds of value. */
export function stopsCodex(path: KeyPath, value: TomlValue): boolean {
  const tables = optionsOf(shapeAt(path.slice(0, -1)) ?? { type: 'any' }).filter((option) => option.type === 'table');
  return tables.length > 0 && tables.every(({ closed, ignored }) => closed || (ignored && !fits(ignored, value)));
}

/** A name that differs in a digit is more likely a new version of a key than a slip. */
function meantKey({ path, value }: ConfigEntry, catalog: Catalog): KeyPath | undefined {
  const parent = path.slice(0, -1);
  const typed = String(path.at(-1));
  const isRemoved = (key: string): boolean => parent.join() === 'features' && isRemovedFeature(catalog, key);
  const near = nearMissInLetters(
    typed,
    keysAt(parent).filter((key) => !isRemoved(key)),
  );
  if (near === undefined) return undefined;
  const meant = [...parent, near];
  const shape = shapeAt(meant);
  return shape && (fits(shape, value) || meantValue(meant, value, shape) !== undefined) ? meant : undefined;
}

const denies = ({ path, value }: Leaf): boolean =>
  value === 'deny' || value === 'none' || /deny|denied/.test(path.join());

/** When the table also grants access, its deny rules can still move unasked. */
function idleDenials({ file, path, value }: ConfigEntry, meant: KeyPath | undefined): Partial<Finding> {
  const message = `Codex ignores ${formatKey(path)}, so its deny rules do not hold.`;
  if (!meant) {
    const remedy = 'Deny paths under filesystem and hosts under network.domains, as in "~/.ssh" = "deny".';
    return { message, remedy, fixes: [] };
  }
  const rules = leavesOf(value).filter((leaf) => denies(leaf) || leaf.path.at(-1) === 'glob_scan_max_depth');
  const changes = rules.flatMap((rule) => moving(file, [...path, ...rule.path], [...meant, ...rule.path]).changes);
  return { message, fixes: [moving(file, path, meant), { changes }] };
}

function findingOn(entry: ConfigEntry, meant: KeyPath | undefined): Finding {
  const { file, path, value } = entry;
  const key = formatKey(path);
  const ignored: Finding = {
    id: 'unknown-key',
    impact: 'ignored',
    ...at(file, path),
    message: `Codex ignores ${key}: it is not a setting.`,
    remedy: meant ? `Did you mean ${formatKey(meant)}?` : 'Remove it, unless it is meant for a newer Codex.',
    cause: meant ? undefined : 'no such setting',
    fixes: meant ? [{ ...moving(file, path, meant), activates: meant }] : [commentingOut(file, path)],
    fromSnapshot: true,
  };
  if (stopsCodex(path, value))
    return { ...ignored, impact: 'fatal', cause: undefined, message: `${key} is not a setting.` };
  const holdsDenials = (meant ?? path)[0] === 'permissions' && leavesOf(value, [String(path.at(-1))]).some(denies);
  // Codex loads such a file without a word, so its loading proves nothing.
  if (holdsDenials)
    return { ...ignored, impact: 'unprotected', cause: undefined, fromSnapshot: false, ...idleDenials(entry, meant) };
  return meant || !isUnchecked(path) ? ignored : { ...ignored, fixes: [] };
}

export const checkUnknownKeys: Check = ({ entries, catalog }) => {
  const isListedFeature = (path: KeyPath): boolean =>
    path.length === 2 && path[0] === 'features' && catalog.features.some(({ name }) => name === path[1]);
  return entries
    .filter(({ path, shape }) => !shape && !isListedFeature(path) && !realKey(path))
    .map((entry, index) => findingOn(entry, index < MAX_FIXES ? meantKey(entry, catalog) : undefined));
};
