import { formatKey } from '../../toml/keys.ts';
import { type KeyPath, leavesOf, type TomlValue } from '../../toml/values.ts';
import type { Catalog } from '../catalog.ts';
import { fits, keysAt, optionsOf, shapeAt } from '../schema.ts';
import { nearMiss } from '../words.ts';
import type { Finding } from './finding.ts';
import { meantValue } from './meant-value.ts';
import { at, commentingOut, moving } from './parts.ts';
import type { Check, Entry } from './subject.ts';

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

/** Most tables pass over a key that they do not know. A few refuse it, or refuse some kinds of value. */
export function stopsCodex(path: KeyPath, value: TomlValue): boolean {
  const tables = optionsOf(shapeAt(path.slice(0, -1)) ?? { type: 'any' }).filter((option) => option.type === 'table');
  return tables.length > 0 && tables.every(({ closed, ignored }) => closed || (ignored && !fits(ignored, value)));
}

/** A name that differs in a digit is more likely a new version of a key than a slip. */
function meantKey({ path, value }: Entry, catalog: Catalog): KeyPath | undefined {
  const parent = path.slice(0, -1);
  const typed = String(path.at(-1));
  const digits = (name: string): string => name.replace(/\D/g, '');
  const isLive = (key: string): boolean =>
    parent.join() !== 'features' || !catalog.features.some(({ name, stage }) => name === key && stage === 'removed');
  const near = nearMiss(
    typed,
    keysAt(parent).filter((key) => digits(key) === digits(typed) && isLive(key)),
  );
  if (near === undefined) return undefined;
  const meant = [...parent, near];
  const shape = shapeAt(meant);
  return shape && (fits(shape, value) || meantValue(meant, value, shape) !== undefined) ? meant : undefined;
}

function holdsDenial({ path, value }: Entry): boolean {
  const denies = (leaf: { path: string[]; value: TomlValue }): boolean =>
    leaf.value === 'deny' || leaf.value === 'none' || /deny|denied/.test(leaf.path.join());
  return path[0] === 'permissions' && leavesOf(value, [String(path.at(-1))]).some(denies);
}

export const checkUnknownKeys: Check = ({ entries, catalog }) =>
  entries.flatMap((entry): Finding | [] => {
    const { file, path, value, shape } = entry;
    const isListedFeature = path[0] === 'features' && !shape && catalog.features.some(({ name }) => name === path[1]);
    if (shape || (isListedFeature && path.length === 2)) return [];
    const key = formatKey(path);
    const meant = meantKey(entry, catalog);
    const found = {
      id: 'unknown-key',
      ...at(file, path),
      remedy: meant ? `Did you mean ${formatKey(meant)}?` : 'Remove it, unless it is meant for a newer Codex.',
      fixes: meant ? [moving(file, path, meant)] : [commentingOut(file, path)],
    };
    if (stopsCodex(path, value))
      return { ...found, impact: 'fatal', message: `${key} is not a setting.`, fromSnapshot: true };
    if (!holdsDenial(entry)) {
      const fixes = meant || !isUnchecked(path) ? found.fixes : [];
      return {
        ...found,
        impact: 'ignored',
        message: `Codex ignores ${key}: it is not a setting.`,
        fixes,
        fromSnapshot: true,
      };
    }
    const message = `Codex ignores ${key}, so its deny rules do not hold.`;
    const remedy = 'Deny paths under filesystem and hosts under network.domains, as in "~/.ssh" = "deny".';
    return { ...found, impact: 'unprotected', message, ...(!meant && { remedy, fixes: [] }) };
  });
