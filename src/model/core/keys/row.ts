import type { TomlValue } from '../../../toml/values.ts';
import type snapshot from '../../snapshot/schema.json';

/** The word that a user types in place of a value to leave a setting unset. */
export const NO_KEY = 'default';

/**
 * Where in a key's value a secret can be: the whole value, a variable's or a header's value, or inside a list of
 * arguments, a command line or a URL.
 */
export type SecretPlace = 'whole' | 'variable' | 'header' | 'arguments' | 'command' | 'url';

export interface SettingOption {
  value: string | boolean;
  label: string;
  /** Set for a value that some supported releases of Codex do not accept. */
  isRecent?: true;
}

/** Facts that child keys do not inherit. Otherwise a child key that a newer Codex adds could count as `harmless`. */
interface OwnFacts {
  /** What the key does, in one line. Only the commonly used keys have a description. */
  description?: string;
  /** The key's name in plain words. The "More settings" screen lists the keys that have a label. */
  label?: string;
  /** The values to offer. Every supported release must accept them. Defaults to the values in Codex's schema. */
  options?: SettingOption[];
  /** Codex's default in plain words, such as "up to the model". Give it if `unset` is missing or would be unclear. */
  unsetLabel?: string;
  /** No value of the key gives Codex or anyone else more access, so changing it needs no consent. */
  harmless?: true;
  /** Ranks a safety setting's values, strictest first. For a list, says whether `shorter` or `longer` is stricter. */
  stricter?: readonly TomlValue[] | 'shorter' | 'longer';
  /** Codex's default value for the key. Left out if the default depends on other keys. */
  unset?: TomlValue;
  /** A change to this key is judged together with related keys, as `sandbox_mode` is with `writable_roots`. */
  combined?: true;
  /** The key's old name, and the last Codex release that reads it. The other facts apply to both names. */
  formerly?: { name: string; lastRelease: string };
  /** Wrong names that guides and other tools use for this key, such as `headers` for `http_headers`. */
  aliases?: readonly string[];
  /** Like `aliases`, but for wrong names that people write at the top level of the config. */
  topAliases?: readonly string[];
  /** Maps common invalid values to the valid value with the same meaning, such as "keychain" to "keyring". */
  valueAliases?: Readonly<Record<string, TomlValue>>;
  /** Values that Codex has retired, each with what to do instead. */
  retiredValues?: ReadonlyMap<unknown, string>;
  /** The value that `doctor --fix` adds if this required key is missing. */
  ifMissing?: TomlValue;
  /** Checks a value that the user typed. Throws a `Failure` if Codex would load the value but fail when using it. */
  checkTyped?(text: string): unknown;
  /** A table under this key is written on one line, as Codex's docs write it. */
  inline?: true;
  /** `doctor --fix` needs consent to correct a misspelling of this key, since the ignored value then takes effect. */
  renameNeedsConsent?: true;
  /** Even Codex's strict mode does not report an unknown key inside this top-level table. */
  hidesUnknownKeys?: true;
  /** The wizard's key search skips this table, which can hold thousands of entries and has a screen of its own. */
  hasOwnScreen?: true;
}

/** Facts about a key that every key below it inherits. */
interface SharedFacts {
  /** The key makes Codex run a program, or changes what a program does. */
  runs?: true;
  /** The value is a list of a program and its arguments. In the wizard, the user types it as one command line. */
  isCommandLine?: true;
  /** The key decides who receives prompts, credentials or logs, or where code comes from. */
  destination?: true;
  /** The key holds instructions for the model, or names a file of instructions. */
  instructs?: true;
  /** The key is valid only for MCP servers that have a `command`, or only for those that have a `url`. */
  transport?: 'command' | 'url';
  secret?: SecretPlace;
  /** The sibling key that names an environment variable to read this secret from, such as `bearer_token_env_var`. */
  namedIn?: string;
  /** The value is an id or a hash, which looks random but is no secret. */
  publicId?: true;
  /** The key takes the name of an environment variable, never the variable's value. */
  namesVariable?: true;
  /** The key is essential to its entry, as `url` is to a server. If `export` omits the key, it omits the entry too. */
  vital?: true;
  /** The list's items never contain commas or spaces, so a repair can turn "a, b" into ["a", "b"]. */
  listsNames?: true;
  /** Codex writes the key for itself, so an export leaves it out. The text tells the user what the key holds. */
  state?: string;
  /** Codex ignores the key in a project's file. */
  barred?: true;
  /** Marks the key as retired, so that we no longer write it. The text tells the user what to do instead. */
  instead?: string;
  /** For a key that Codex has since dropped, the last release known to read it. */
  lastRelease?: string;
}

export type KeyFacts = OwnFacts & SharedFacts;

/** Facts by dotted key, such as `mcp_servers.*.url`. `*` matches any name that has no entry of its own. */
export type KeyTable<Key extends string = string> = Readonly<Record<Key, KeyFacts>>;

/** Keeps only the facts that a key passes on to its child keys. */
export function sharedFacts(facts: KeyFacts): SharedFacts {
  const { description, label, options, unsetLabel, hasOwnScreen, ...unworded } = facts;
  const { harmless, stricter, unset, combined, formerly, aliases, topAliases, valueAliases, ifMissing, ...rest } =
    unworded;
  const { retiredValues, checkTyped, inline, renameNeedsConsent, hidesUnknownKeys, ...shared } = rest;
  return shared;
}

/** The table types inside a schema type, found by unwrapping its unions and arrays. */
type TablesOf<Shape> = Shape extends { options: (infer Option)[] }
  ? TablesOf<Option>
  : Shape extends { items: infer Item }
    ? TablesOf<Item>
    : Shape;

/** The schema type of the key `Name` in `Table`. Only `*` matches user-chosen names, so a misspelt key is `never`. */
type ShapeIn<Table, Name> =
  | (Table extends { keys: infer Keys } ? Keys[(Name extends '*' ? string : Name) & keyof Keys] : never)
  | (Table extends { rest: infer Rest } ? (Name extends '*' ? Rest : never) : never);

type ShapeAt<Shape, Key> = Key extends `${infer Name}.${infer Below}`
  ? ShapeAt<ShapeIn<TablesOf<Shape>, Name>, Below>
  : NonNullable<ShapeIn<TablesOf<Shape>, Key>>;

type NotInSnapshot<Key> = Key extends unknown
  ? [ShapeAt<(typeof snapshot)['config'], Key>] extends [never]
    ? Key
    : never
  : never;

/** Declares facts about config keys. A key that is not in our copy of Codex's schema causes a type error. */
export const keyTable = <Key extends string>(
  rows: KeyTable<Key> & NoInfer<[NotInSnapshot<Key>] extends [never] ? unknown : { notInSnapshot: NotInSnapshot<Key> }>,
): KeyTable => rows;

// `each` and `under` use `Object.create(null)` because V8 fills it faster than `{}`, and both run at every start-up.

/** Gives each of `keys` the same facts. */
export function each<Key extends string>(facts: KeyFacts, keys: readonly Key[]): KeyTable<NoInfer<Key>> {
  const rows = Object.create(null);
  for (const key of keys) rows[key] = facts;
  return rows;
}

/** Puts a prefix and a dot before each key of `table`. With several prefixes, the table is repeated under each. */
export function under<Prefix extends string, Key extends string>(
  prefixes: Prefix | readonly Prefix[],
  table: KeyTable<Key>,
): KeyTable<NoInfer<`${Prefix}.${Key}`>> {
  const rows = Object.create(null);
  for (const prefix of typeof prefixes === 'string' ? [prefixes] : prefixes)
    for (const key in table) rows[`${prefix}.${key}`] = table[key];
  return rows;
}

/** Skips the type check of `keyTable` for keys outside Codex's schema: retired keys, and the desktop app's keys. */
export const unlisted = (table: KeyTable): object => table;
