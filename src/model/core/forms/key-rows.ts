import { formatKey } from '../../../toml/keys.ts';
import { memoize } from '../../../toml/memoize.ts';
import { isTable, namesAt, startsWith, type TomlTable, valueAt } from '../../../toml/values.ts';
import { SNAPSHOT_CATALOG } from '../catalog.ts';
import { codexStateIn } from '../config/codex-state.ts';
import { retirementOf } from '../config/set.ts';
import { UsageFailure } from '../failure.ts';
import { factsAt } from '../keys/facts.ts';
import { FEATURES_KEY, flagAt, isRemovedFlag } from '../keys/features.ts';
import { keysAt, shapeAt, shapesAt } from '../schema.ts';
import { withoutSecret } from './input.ts';
import { askList, canHold, type FormFile } from './items.ts';
import { type Ask, type Choice, goTo, hasWordsOf, type Question, textQuestion } from './question.ts';
import { flagSetting, keywordsAt, settingAt, settingItem, settingRow } from './setting-rows.ts';

/** The placeholder in a listed key for a name that the user will pick, as in `mcp_servers.NAME.url`. */
const ANY_NAME = 'NAME';

/** Lists the editable keys at or below `path`, from the schema and from `data`. `NAME` stands for a new name. */
function keysBelow(data: TomlTable, path: string[]): string[][] {
  const value = valueAt(data, path);
  if (factsAt(path).hasOwnScreen || (value === undefined && path.length < 3 && retirementOf(path))) return [];
  const kinds = shapesAt(path);
  const takesNames = kinds.some((kind) => kind.type === 'table' && kind.rest);
  const names = new Set([...namesAt(value, []), ...keysAt(path), ...(takesNames ? [ANY_NAME] : [])]);
  const takesValue = !isTable(value) && kinds.some(({ type }) => type !== 'table');
  return [...(takesValue ? [path] : []), ...[...names].flatMap((name) => keysBelow(data, [...path, name]))];
}

/** Feature flags that the installed Codex has, but our schema lacks or marks as removed. Omits flags already set. */
function furtherFlags({ progress, merged }: FormFile): string[][] {
  return progress.context.catalog.features.flatMap(({ name, stage }) => {
    const path = [FEATURES_KEY, name];
    const isNew = !shapeAt(path) || isRemovedFlag(SNAPSHOT_CATALOG, path);
    return isNew && stage !== 'removed' && valueAt(merged, path) === undefined ? [path] : [];
  });
}

/**
 * Whether to offer an MCP server setting. An unset key is hidden if it is meant for a secret, or for another transport,
 * such as `url` for a server that has a `command`.
 */
function fitsServer(data: TomlTable, path: string[]): boolean {
  const { transport } = factsAt(path);
  if (!transport || valueAt(data, path) !== undefined) return true;
  const server = valueAt(data, path.slice(0, 2));
  return factsAt(path.slice(0, 3)).secret !== 'whole' && (!server || valueAt(server, [transport]) !== undefined);
}

/** Asks for a name to replace each `NAME` placeholder in the key, and then for the key's value. */
function askNames(scope: FormFile, back: Ask, path: string[], from = 0): Question {
  const blank = valueAt(scope.merged, path) === undefined ? path.indexOf(ANY_NAME, from) : -1;
  if (blank === -1) return settingItem(settingAt(path)).ask(scope, back);
  return textQuestion(`Which name goes in ${formatKey(path)}?`, '', (name) => {
    if (name === '') throw new UsageFailure('The name is empty.', 'Type one, or go back.');
    const named = path.with(blank, withoutSecret(name));
    return { next: () => askNames(scope, back, named, blank + 1) };
  });
}

function keyRow(scope: FormFile, back: Ask, path: string[]): Choice {
  const flag = path.length === 2 ? flagAt(scope.progress.context.catalog, path) : undefined;
  const row = settingRow(flag ? flagSetting(flag, scope.merged) : settingAt(path), scope, back);
  return path.includes(ANY_NAME) ? { ...row, choose: () => ({ next: () => askNames(scope, back, path) }) } : row;
}

/** A row for each of the keys that this file can hold. Keys that are set come first, then commonly used ones. */
function keyRows(scope: FormFile, back: Ask, all: string[][], table: string[] = []): Choice[] {
  const { merged } = scope;
  const state = codexStateIn(merged);
  const paths = all.filter((path) => canHold(scope, path) && fitsServer(merged, path));
  const ranked = paths.map((path) => {
    const whole = keyRow(scope, back, path);
    const row = table.length > 0 ? { ...whole, label: formatKey(path.slice(table.length)) } : whole;
    const isSet = valueAt(merged, path) !== undefined;
    const isLast = row.unavailable || (isSet && state.some((part) => startsWith(path, part.path)));
    return { row, rank: isLast ? 4 : isSet ? 0 : path.includes(ANY_NAME) ? 3 : factsAt(path).description ? 1 : 2 };
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ row }) => row);
}

const everyKey = memoize((data: TomlTable) => keysBelow(data, []));

/** Rows for the keys that are set or that match a search. Making a row for all of Codex's keys would delay typing. */
export function searchedKeyRows(scope: FormFile, back: Ask, query: string): Choice[] {
  const matches = hasWordsOf(query);
  const isWanted = (path: string[]): boolean => valueAt(scope.merged, path) !== undefined || matches(keywordsAt(path));
  return keyRows(scope, back, [...everyKey(scope.merged), ...furtherFlags(scope)].filter(isWanted));
}

/** Offers to add the search text as a new setting. The installed Codex may have settings that our schema lacks. */
export function unknownKeyRows(scope: FormFile, back: Ask, query: string): Choice[] {
  const path = query.trim().split('.');
  const isOtherRelease = scope.progress.context.catalog.version !== SNAPSHOT_CATALOG.version;
  const isKey = /^[a-z][\w-]*[._][\w.-]*\w$/.test(query.trim()) && !path.includes('');
  if (!isOtherRelease || !isKey || shapeAt(path) || valueAt(scope.merged, path) !== undefined) return [];
  return [{ ...keyRow(scope, back, path), label: 'Add a setting of that name…', hint: 'if your Codex knows it' }];
}

/** The row that opens a list of all the settings in one table, such as an MCP server's. */
export function allKeysRow(scope: FormFile, back: Ask, table: string[]): Choice {
  const rows = (later: FormFile, list: Ask): Choice[] => keyRows(later, list, keysBelow(later.merged, table), table);
  const list = { key: formatKey(table), label: `The settings of ${table.at(-1)}`, rows };
  return goTo(
    'all keys',
    'All its settings…',
    scope.open((later) => askList(later, back, list)),
  );
}
