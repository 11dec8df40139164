import { formatKey } from '../../toml/keys.ts';
import { entriesAt, isTable, type TomlTable } from '../../toml/values.ts';
import { keysAt, shapeAt } from './schema.ts';
import type { Shape } from './shape.ts';

/** Stands in a key for a name that the user picks, such as that of a server. */
export const ANY_NAME = 'NAME';

/** How the keys of an installed Codex differ from the snapshot's. */
export interface ReleaseKeys {
  /** Each of these is dotted. */
  lacked: string[];
  added: { path: string[]; shape: Shape }[];
}

/** Codex lists these only when they are set, or under another name, so their absence from its list says nothing. */
const UNLISTED =
  /^((tools|skills|realtime|ghost_snapshot)\..*|hooks\.state|tui\.whimsy|agents\.max_threads|memories\.no_memories_if_mcp_or_web_search)$/;

/** A table has fixed keys, and loads without any of them. */
export const loadsEmpty = (shape: Shape | undefined): boolean =>
  shape?.type === 'table' && !shape.required && (shape.keys !== undefined || !shape.rest);

/** Compares the snapshot with Codex's own account of a config, in which every key of a table is present, if only as null. */
export function compareListing(listing: TomlTable, table: string[] = []): { lacked: string[]; added: string[][] } {
  const names = Object.keys(listing);
  const known = keysAt(table);
  const inner = entriesAt(listing, []).flatMap(([name, value]) =>
    // `codex features list` has the flags.
    isTable(value) && formatKey([...table, name]) !== 'features' ? compareListing(value, [...table, name]) : [],
  );
  const lacked = known.flatMap((name) => (names.includes(name) ? [] : formatKey([...table, name])));
  const added = names.flatMap((name) => (known.includes(name) || name === ANY_NAME ? [] : [[...table, name]]));
  return {
    lacked: [...lacked.filter((key) => !UNLISTED.test(key)), ...inner.flatMap((one) => one.lacked)],
    added: [...added, ...inner.flatMap((one) => one.added)],
  };
}

export const ANY_VALUE: Shape = { type: 'any' };

/** What Codex says that it expected, where it was given text. */
const EXPECTED: [RegExp, Shape][] = [
  [/^a boolean/, { type: 'boolean' }],
  [/^(a nonzero )?u(\d+|size)/, { type: 'integer', min: 0 }],
  [/^i(\d+|size)/, { type: 'integer' }],
  [/^f\d+/, { type: 'number' }],
  [/^a sequence/, { type: 'array', items: ANY_VALUE }],
  [/^a map/, { type: 'table', rest: ANY_VALUE }],
  [/^struct /, { type: 'table' }],
];

/** The shape of a key, from Codex's complaint about a made-up word as its value. No complaint means that it takes text. */
export function shapeFromComplaint(complaint: string | undefined): Shape {
  if (complaint === undefined) return { type: 'string' };
  const [, kind, expected = ''] = /(unknown variant|invalid type).*?, expected (.*)/.exec(complaint) ?? [];
  if (kind !== 'unknown variant') return EXPECTED.find(([words]) => words.test(expected))?.[1] ?? ANY_VALUE;
  return { type: 'string', values: [...expected.matchAll(/`([^`]+)`/g)].map(([, word = '']) => word) };
}

/** One provider stands for all. */
const general = (path: string[]): string[] =>
  path[0] === 'model_providers' && path[1] ? path.with(1, ANY_NAME) : path;

export function lacks(release: ReleaseKeys | undefined, path: string[]): boolean {
  const key = `${formatKey(general(path))}.`;
  return release?.lacked.some((lacked) => key.startsWith(`${lacked}.`)) ?? false;
}

/** The names that the release has in `table`, and the snapshot does not. */
export function addedIn(release: ReleaseKeys | undefined, table: string[]): string[] {
  const wanted = release && formatKey(general(table));
  return release?.added.flatMap(({ path }) => (formatKey(path.slice(0, -1)) === wanted ? path.slice(-1) : [])) ?? [];
}

export function shapeIn(release: ReleaseKeys | undefined, path: string[]): Shape | undefined {
  const key = release?.added.length && formatKey(general(path));
  return release?.added.find((added) => formatKey(added.path) === key)?.shape ?? shapeAt(path);
}
