import { formatKey } from '../../../toml/keys.ts';
import { memoize } from '../../../toml/memoize.ts';
import { isTable, type KeyPath, type KeyStep, type TomlTable, type TomlValue, valueAt } from '../../../toml/values.ts';
import { type Fix, MAX_FIXES } from '../../core/checks/finding.ts';
import { atKey } from '../../core/checks/fixes.ts';
import { meantValue } from '../../core/checks/meant-value.ts';
import { childrenAt, JsonEditor, type JsonNode, parseJson, strictJson, textOf } from '../../core/config/json-text.ts';
import { type ConfigFile, fileAt, type HooksFile, hooksFile, type Setup } from '../../core/config/setup.ts';
import type { Place } from '../../core/failure.ts';
import { HOOKS_KEY } from '../../core/keys/hooks.ts';
import { alternativesOf, fits, missingKeys, type Shape, shapeAt } from '../../core/schema.ts';
import { asGroup, eventMeantBy, isCommentKey, isMadeUpEvent, reshapedHooks } from './handlers.ts';

export function hooksFiles({ userHooks, project }: Setup): HooksFile[] {
  return [userHooks, ...project.folders.map(({ hooks }) => hooks)];
}

/** A file that can hold hooks: a config file or a `hooks.json`. */
export type HookSource = ConfigFile | HooksFile;

export const hooksDataOf = (file: HookSource): TomlTable => ('doc' in file ? file.doc.data : file.data);

export function hooksDataAt(setup: Setup, file: string): TomlTable {
  return hooksDataOf(hooksFiles(setup).find(({ path }) => path === file) ?? fileAt(setup, file));
}

function valuesBelow(node: JsonNode, path: KeyPath): { path: KeyPath; node: JsonNode }[] {
  const inner = node.children.flatMap((child, index) => valuesBelow(child, [...path, child.key ?? index]));
  return [{ path, node }, ...inner];
}

const valuesIn = memoize(({ text, fault }: HooksFile) => (text && !fault ? valuesBelow(parseJson(text), []) : []));

/** The line of each key in a `hooks.json`. It is cached, since callers look up every hook of the file. */
const linesOf = memoize(
  (file: HooksFile) => new Map(valuesIn(file).map(({ path, node }) => [formatKey(path), node.line])),
);

export function atHookKey(file: HookSource, path: KeyPath): Place & { path: KeyPath } {
  return 'doc' in file ? atKey(file, path) : { file: file.path, line: linesOf(file).get(formatKey(path)), path };
}

/** The type Codex requires at `path`. Codex does not check unknown keys, `state`, or the inside of a tool's `input`. */
function checkedShape(path: KeyPath): Shape | undefined {
  if (path[0] !== HOOKS_KEY) return path.join() === 'description' ? { type: 'string' } : undefined;
  return path[1] === 'state' || path.length > 6 ? undefined : shapeAt(path);
}

/** Whether Codex accepts this JSON token for `shape`. It refuses `5.0` for an integer, and `null` for most types. */
function takes(shape: Shape, { token }: JsonNode): boolean {
  if (token === 'null') return alternativesOf(shape).every(({ type }) => type === 'string' || type === 'integer');
  if (token === '{' || token === '[') return fits(shape, token === '{' ? {} : []);
  return fits(shape, /^-?\d+$/.test(token) ? BigInt(token) : JSON.parse(token));
}

const isStray = (key: KeyStep | undefined): boolean => key !== HOOKS_KEY && key !== 'description';

const HOOK_FORM = 'A hook is { "type": "command", "command": "…" }, in the list "hooks" of a group.';
const NO_STRAYS = 'Keep only "hooks" and "description" at the top. Only older releases ignore other keys.';
const WRAP = 'Wrap the events in { "hooks": { … } }.';

type Reason = [cause: string, remedy: string];

function whyRefused({ data }: HooksFile, path: KeyPath, node: JsonNode, seen: Set<string>): Reason | undefined {
  const [top] = path;
  if (top === undefined) return node.token === '{' ? undefined : ['it is not an object', WRAP];
  if (isStray(top) && eventMeantBy(String(top))) return [`${top} is at the top`, WRAP];
  if (isStray(top)) return [`it has the key ${JSON.stringify(top)}`, NO_STRAYS];
  const shape = checkedShape(path);
  if (!shape) return undefined;
  const key = formatKey(path);
  if (seen.has(key)) return [`it has ${key} twice`, 'Merge the two.'];
  seen.add(key);
  if (!takes(shape, node))
    return [`${key} has a value that Codex does not take`, top === HOOKS_KEY ? HOOK_FORM : 'Use text.'];
  const table = valueAt(data, path);
  const [lacked] = isTable(table) ? missingKeys(table, shape) : [];
  return lacked === undefined ? undefined : [`${key} has no ${lacked}`, HOOK_FORM];
}

/** Finds the first fault that makes Codex ignore a whole `hooks.json`, even though the file is valid JSON. */
export const refusalOf = memoize((file: HooksFile) => {
  const seen = new Set<string>();
  for (const { path, node } of valuesIn(file)) {
    const [cause, remedy = ''] = whyRefused(file, path, node, seen) ?? [];
    if (cause) return { path, line: node.line, message: `Codex drops this whole file: ${cause}.`, remedy };
  }
  return undefined;
});

/** The unknown top-level keys that are safe to remove. Others are kept, as `"disabled": true` might matter. */
const IDLE_KEYS = ['$schema', 'version'];

/** A file that needs more edits than this is not repaired. */
const MAX_MENDS = 1000;

/** Moves the text of a comment key such as "//" into the file's `description`, so that it is not lost. */
function keepNote(json: JsonEditor, note: JsonNode): void {
  const [description = note] = json.valuesAt(['description']);
  const lines = [...new Set([description, note])].flatMap((node) => JSON.parse(textOf(node)));
  if (!lines.every((line) => typeof line === 'string')) return;
  json.replace(description, lines.join(' '));
  if (description === note) json.rename(note, 'description');
  else json.remove(json.root, note);
}

function mendStray(json: JsonEditor, node: JsonNode, key: string): void {
  if (IDLE_KEYS.includes(key)) json.remove(json.root, node);
  else if (isCommentKey(key)) keepNote(json, node);
  else if (eventMeantBy(key)) {
    if (json.valuesAt([HOOKS_KEY]).length === 0) json.set([HOOKS_KEY], {});
    const hooks = json.valuesAt([HOOKS_KEY]).at(-1);
    if (hooks?.token !== '{') return;
    json.copy(node, hooks);
    json.remove(json.root, node);
  }
}

function repeatsKey({ children }: JsonNode): boolean {
  const keys = children.flatMap(({ key }) => key ?? []);
  return new Set(keys).size < keys.length || children.some(repeatsKey);
}

/** The obvious correction for an invalid value. Undefined if `node` is valid, or if its meaning is unclear. */
function meantAt(path: KeyPath, shape: Shape, node: JsonNode): TomlValue | undefined {
  const has = (key: string): boolean => childrenAt(node, key).length > 0;
  const isSound = takes(shape, node) && !(has('command') && (path.length === 3 || (path.length === 5 && !has('type'))));
  // Parsing keeps only the last value of a repeated key, so a rewrite would lose the others.
  if (isSound || repeatsKey(node)) return undefined;
  const value = JSON.parse(textOf(node));
  if (path.length === 3) return asGroup(value);
  if (path.length === 5 && has('command')) return { type: 'command', ...value };
  return reshapedHooks(path, value) ?? meantValue(path, value, shape);
}

/** Appends a repeated key's entries to its first occurrence, since Codex identifies trusted hooks by position. */
function merge(json: JsonEditor, parent: JsonNode, first: JsonNode, repeat: JsonNode): void {
  if (first.token !== repeat.token) return;
  if (textOf(first) !== textOf(repeat)) for (const entry of repeat.children) json.copy(entry, first);
  json.remove(parent, repeat);
}

/** Repairs the entries of `parent`, recursively. A misspelt event is merged into the correctly spelt one. */
function mendEntries(json: JsonEditor, parent: JsonNode, path: KeyPath): void {
  const entries = parent.children.map((node, index) => ({ node, key: node.key ?? index }));
  const misspelt = entries.flatMap(({ node, key }) => {
    const meant = path.length === 1 && isMadeUpEvent(String(key)) && eventMeantBy(String(key));
    return meant ? { node, key: meant } : [];
  });
  const firsts = new Map<KeyStep, JsonNode>();
  for (const { node, key } of [...entries, ...misspelt]) {
    const shape = checkedShape([...path, key]);
    if (!shape || json.edits > MAX_MENDS) continue;
    if (node.token === 'null') {
      if (!takes(shape, node)) json.remove(parent, node);
      continue;
    }
    const meant = meantAt([...path, key], shape, node);
    if (meant !== undefined) json.replace(node, meant);
    const first = firsts.get(key);
    if (first) merge(json, parent, first, node);
    else firsts.set(key, node);
  }
  for (const [key, node] of firsts) {
    if (typeof key === 'string' && key !== node.key) json.rename(node, key);
    mendEntries(json, node, [...path, key]);
  }
}

/** Builds a single fix for all obvious faults in a `hooks.json`. Undefined if Codex would still ignore the file. */
export function repairHooksJson({ path, text: original }: HooksFile): { mended: HooksFile; fix: Fix } | undefined {
  const { text, hadComments } = strictJson(original ?? '');
  if (hooksFile(path, text).fault) return undefined;
  const json = new JsonEditor(text);
  const strays = json.root.children.filter(({ key }) => isStray(key));
  if (strays.length > MAX_FIXES) return undefined;
  for (const node of strays) mendStray(json, node, node.key ?? '');
  mendEntries(json, json.root, []);
  const mended = hooksFile(path, json.text);
  if (json.edits > MAX_MENDS || mended.fault || mended.text === original || refusalOf(mended)) return undefined;
  const asks = hadComments ? 'Its comments are removed, since JSON cannot hold them.' : undefined;
  return { mended, fix: { changes: [{ op: 'write', file: path, text: mended.text }], asks } };
}
