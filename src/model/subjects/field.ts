import type { TomlValue } from '../../toml/values.ts';

/**
 * How a secret may sit in a value: it is the whole value, the value of a variable or a header, or somewhere in a list
 * of arguments, a command line or a URL.
 */
export type SecretPlace = 'whole' | 'variable' | 'header' | 'arguments' | 'command' | 'url';

/** What a row says of exactly its own key. A key below it may be newer than the row, and is not covered. */
interface OwnFacts {
  /** No value gives Codex, or anyone else, more than they had. A change needs no consent. */
  harmless?: true;
  /** A guard: its values, the strictest first. For a list, whether a shorter or a longer one is stricter. */
  stricter?: readonly TomlValue[] | 'shorter' | 'longer';
  /** What Codex does without the key. Left out where other keys decide that. */
  unset?: TomlValue;
  /** It adds up with other keys, so its subject compares what they add up to. */
  combined?: true;
  /** Its names in guides, other tools and older releases, within the same table. */
  aliases?: readonly string[];
  /** The same for top-level keys that belong down here. */
  topAliases?: readonly string[];
  /** Values that guides and older releases taught, each with the real one that means the same. */
  taught?: Readonly<Record<string, TomlValue>>;
}

/** What a row says of its key and of everything below it. */
interface SharedFacts {
  /** It runs a program, or changes what a program does. */
  runs?: true;
  /** It decides who gets prompts, credentials or logs, or where code comes from. */
  destination?: true;
  /** It is text that a model obeys, or names a file of such text. */
  instructs?: true;
  /** It belongs to one way of reaching an MCP server, which is named by the key that selects it. */
  transport?: 'command' | 'url';
  secret?: SecretPlace;
  /** The key beside it that can name a variable in the place of its secret. */
  namedIn?: string;
  /** It is an id or a hash, which looks generated and is no secret. */
  publicId?: true;
  /** It takes the name of a variable, and never the value. */
  namesVariable?: true;
  /** Its server, provider or other named entry would not load without it, or would do something else. */
  vital?: true;
  /** Codex drops it from a project's file. */
  barred?: true;
}

export type Field = OwnFacts & SharedFacts;

/** Rows by dotted key. `*` stands for any name that has no row of its own, and array positions are left out. */
export type FieldTable = Readonly<Record<string, Field>>;

/** What keys do, in a line each. `*` stands for the name of an entry. */
export type Descriptions = Readonly<Record<string, string>>;

export const HARMLESS: Field = { harmless: true };
export const OFF_IS_STRICTER: Field = { stricter: [false, true] };
export const ON_BY_DEFAULT: Field = { ...OFF_IS_STRICTER, unset: true };
export const OFF_BY_DEFAULT: Field = { ...OFF_IS_STRICTER, unset: false };
export const DENY_IS_STRICTER: Field = { stricter: ['deny', 'allow'] };

/** The same row for several keys. */
export const each = (keys: readonly string[], field: Field): FieldTable => tableOf(keys.map((key) => [key, field]));

/** The rows of `table`, as keys inside `prefix`. */
export const under = (prefix: string, table: FieldTable): FieldTable =>
  tableOf(Object.entries(table).map(([key, field]) => [`${prefix}.${key}`, field]));

/** With no prototype, V8 makes it a hash table at once, and not a new class for each key that it gains. */
export function tableOf(rows: readonly (readonly [string, Field])[]): FieldTable {
  const table: Record<string, Field> = Object.create(null);
  for (const row of rows) table[row[0]] = row[1];
  return table;
}
