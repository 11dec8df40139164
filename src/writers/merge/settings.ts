import { hookRemovals } from '../../model/bundle/settings.ts';
import { setOrRemove } from '../../model/core/config/change.ts';
import { addsUp } from '../../model/core/config/layers.ts';
import { factsAt } from '../../model/core/keys/facts.ts';
import { HOOKS_KEY } from '../../model/core/keys/hooks.ts';
import { maskKey } from '../../model/core/secrets/mask.ts';
import { mergeEdits } from '../../model/engine/merge.ts';
import { type Hook, hookName, hooksIn } from '../../model/subjects/hooks/index.ts';
import { applyToData, type Edit } from '../../toml/edits.ts';
import { formatKey } from '../../toml/keys.ts';
import type { TomlDocument } from '../../toml/parse.ts';
import {
  isTable,
  type KeyPath,
  namesAt,
  sameValue,
  type TomlTable,
  type TomlValue,
  valueAt,
} from '../../toml/values.ts';
import { formatDocument } from '../../toml/write/format.ts';
import { eachVersion, type Judge, type Versions } from './lines.ts';

/** Serialises a value for comparison. `5.0` equals `5`, since Codex rewrites MCP server timeouts as floats. */
function spelt(value: TomlValue | undefined): string | undefined {
  return JSON.stringify(value, (_, inner) => {
    if (typeof inner === 'bigint') return Number(inner);
    return isTable(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner;
  });
}

export const sameSettings = (a: TomlTable, b: TomlTable): boolean => spelt(a) === spelt(b);

/** The edits that result from merging one exported file into the local file. */
interface Outcome {
  /** The values to take from the exported file, written as `set` edits. */
  taken: Edit[];
  removals: Edit[];
  /** Edits that turn the exported settings into the next merge's base. Undecided conflicts keep their old value. */
  toBase: Edit[];
}

function mergeKeys(path: string[], tables: Versions<TomlTable>, judge: Judge, outcome: Outcome): void {
  if (addsUp(path)) return;
  const values = eachVersion(tables, (table) => valueAt(table, path));
  const [base, own, theirs] = values;
  const keys = [...new Set([...namesAt(theirs, []), ...namesAt(base, [])])];
  // If only one file has an MCP server or provider, take all its keys or none. A partial entry stops Codex starting.
  const isWhole = path.length === 2 && !(own && theirs) && keys.some((key) => factsAt([...path, key]).vital);
  const areTables = [own, theirs].every((value) => value === undefined || isTable(value));
  if (areTables && !isWhole && (keys.length > 0 || (own && theirs))) {
    for (const key of keys) mergeKeys([...path, key], tables, judge, outcome);
    return;
  }
  const side = judge(formatKey(maskKey(path)), eachVersion(values, spelt));
  if (side === 'open') outcome.toBase.push(setOrRemove(path, base));
  if (side === 'theirs') (theirs === undefined ? outcome.removals : outcome.taken).push(setOrRemove(path, theirs));
}

/** Identifies a hook across versions of a file by its event, matcher and command. */
const hookId = ({ event, matcher, command, handler }: Hook): string =>
  JSON.stringify([event, matcher, command ?? spelt(handler)]);

const appending = ({ event, matcher, handler }: Hook): Edit => ({
  op: 'append',
  path: [HOOKS_KEY, event],
  value: { ...(matcher !== undefined && { matcher }), hooks: [handler] },
});

function mergeHooks(tables: Versions<TomlTable>, judge: Judge, outcome: Outcome): void {
  const hooks = eachVersion(tables, hooksIn);
  const [skipped, deleted]: [Hook[], Hook[]] = [[], []];
  for (const [id, hook] of new Map([...hooks[0], ...hooks[2]].map((one) => [hookId(one), one]))) {
    const versions = eachVersion(hooks, (all) => all.filter((other) => hookId(other) === id));
    const [base, own, theirs] = versions;
    const handlers = eachVersion(versions, ([first]) => spelt(first?.handler));
    const side = judge(hookName(hook), handlers);
    outcome.toBase.push(...(side === 'open' ? base : theirs).map(appending));
    if (side !== 'theirs') skipped.push(...theirs);
    else if (theirs.length === 0) deleted.push(...own);
    else
      for (const { handler, path } of own) {
        const dropped = Object.keys(handler).filter((key) => !Object.hasOwn(hook.handler, key));
        outcome.removals.push(...dropped.map((key) => setOrRemove([...path, key], undefined)));
      }
  }
  const removing = (paths: KeyPath[]): Edit[] => paths.toReversed().map((path) => setOrRemove(path, undefined));
  const inOrder = hooks[2].flatMap((hook) => (skipped.includes(hook) ? [hook.path] : []));
  const arriving = applyToData(tables[2], removing(inOrder));
  for (const event of new Set(hooksIn(arriving).map((hook) => hook.event)))
    outcome.taken.push(setOrRemove([HOOKS_KEY, event], valueAt(arriving, [HOOKS_KEY, event])));
  outcome.removals.push(...removing(hookRemovals(tables[1], deleted)));
}

/** Does a three-way merge of settings and hooks. The caller must apply `removals` after `edits`. */
export function mergeSettings(base: TomlTable, own: TomlTable, theirs: TomlDocument, judge: Judge) {
  const outcome: Outcome = { taken: [], removals: [], toBase: [] };
  mergeKeys([], [base, own, theirs.data], judge, outcome);
  mergeHooks([base, own, theirs.data], judge, outcome);
  const { [HOOKS_KEY]: _, ...settings } = theirs.data;
  const edits = mergeEdits({ ...theirs, data: applyToData({}, outcome.taken) }, own);
  return {
    edits: edits.filter((edit) => edit.op !== 'set' || !sameValue(valueAt(own, edit.path), edit.value)),
    removals: outcome.removals,
    base: formatDocument(applyToData(settings, outcome.toBase)),
  };
}
