import { isTable, type KeyPath, sameValue, type TomlValue, valueAt } from '../../../toml/values.ts';
import { factsAt } from '../keys/facts.ts';
import type { KeyFacts } from '../keys/row.ts';
import { shapeAt } from '../schema.ts';
import type { Resolution } from './resolve.ts';

/** Maps each kind of effect (something that a config change newly allows) to its heading on the review screen. */
const TOPICS = {
  'no-sandbox': 'access',
  read: 'access',
  write: 'access',
  network: 'access',
  approval: 'access',
  reviewer: 'access',
  search: 'access',
  environment: 'access',
  trust: 'access',
  'allow-rule': 'access',
  guard: 'guards',
  'lifted-rule': 'guards',
  server: 'programs',
  hook: 'programs',
  program: 'programs',
  'program-file': 'programs',
  destination: 'destinations',
  instructions: 'instructions',
  'instructions-file': 'instructions',
  role: 'instructions',
  'limited-proxy': 'others',
  other: 'others',
  unreadable: 'unchecked',
  unsearched: 'unchecked',
} as const;

export type EffectKind = keyof typeof TOPICS;

export type Topic = (typeof TOPICS)[EffectKind];

/** Something that a change newly allows. It needs consent unless the user asked for it. Its values are not masked. */
export interface Effect {
  kind: EffectKind;
  /** The key that causes the effect. Empty when no single key does. */
  key: KeyPath;
  before?: TomlValue;
  after?: TomlValue;
  /** Set if the effect holds only under `codex --profile` with this name. */
  profile?: string;
  /** Set if the effect holds only when Codex starts in this folder. The path is shortened for display. */
  folder?: string;
}

/**
 * Lists what a change newly allows for one way of starting Codex, such as `codex --profile NAME`. `launches` holds the
 * new settings for plain `codex` and for every profile.
 */
export type Comparison = (before: Resolution, after: Resolution, launches: readonly Resolution[]) => Effect[];

/** For each kind of effect, a function that puts it into words. It returns undefined for a key it does not handle. */
export type EffectWords = Partial<Record<EffectKind, (effect: Effect) => string | undefined>>;

export const topicOf = ({ kind }: Effect): Topic => TOPICS[kind];

/** Whether the effect takes a limit away, as opposed to adding something new such as a server. */
export const loosens = (effect: Effect): boolean => ['access', 'guards'].includes(topicOf(effect));

interface ChangedKey {
  key: string[];
  before: TomlValue | undefined;
  after: TomlValue | undefined;
}

/** Every changed key, looking inside tables but not inside arrays. */
export function changedKeys(before: TomlValue | undefined, after: TomlValue | undefined, key: string[]): ChangedKey[] {
  if (sameValue(before, after)) return [];
  const names = new Set([after, before].flatMap((side) => (isTable(side) ? Object.keys(side) : [])));
  const inside = [...names].flatMap((name) =>
    changedKeys(valueAt(before, [name]), valueAt(after, [name]), [...key, name]),
  );
  if (!isTable(after)) return after === undefined && isTable(before) ? inside : [{ key, before, after }, ...inside];
  // Adding an empty table counts as a change only if it replaces a value, or if Codex's schema lacks its key.
  return names.size === 0 && (before !== undefined || !shapeAt(key)) ? [{ key, before, after }] : inside;
}

const holdsAll = (list: TomlValue | undefined, items: TomlValue | undefined): boolean =>
  Array.isArray(list) && Array.isArray(items) && items.every((item) => list.some((known) => sameValue(known, item)));

/** Whether a safety setting is at least as strict as before. A new value not ranked in `stricter` counts as looser. */
function isNoLooser({ stricter, unset }: KeyFacts, { before = unset, after = unset }: ChangedKey): boolean {
  if (sameValue(before, after)) return true;
  if (stricter === undefined) return false;
  if (stricter === 'shorter') return before === undefined || holdsAll(before, after);
  if (stricter === 'longer') return holdsAll(after ?? [], before ?? []);
  const rank = (value: TomlValue | undefined): number => stricter.findIndex((known) => sameValue(known, value));
  const isLoosest = stricter.length > 1 && rank(before) === stricter.length - 1;
  if (after === undefined) return isLoosest;
  return rank(after) !== -1 && rank(after) <= Math.max(0, rank(before));
}

function kindOf({ runs, destination, instructs, stricter }: KeyFacts): EffectKind {
  if (runs) return 'program';
  if (destination) return 'destination';
  if (instructs) return 'instructions';
  return stricter ? 'guard' : 'other';
}

/** What a change of one key newly allows. Empty if the key is harmless, or the new value is at least as strict. */
export function judgeKey(changed: ChangedKey): Effect[] {
  const facts = factsAt(changed.key);
  const kind = kindOf(facts);
  // Removing a key restores Codex's default. That is a risk only for a safety setting (a `guard`).
  if (changed.after === undefined && kind !== 'guard') return [];
  return (facts.harmless || isNoLooser(facts, changed)) && shapeAt(changed.key) ? [] : [{ kind, ...changed }];
}
