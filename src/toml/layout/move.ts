import { namesOf } from '../keys.ts';
import { type KeyPath, startsWith, type TomlValue } from '../values.ts';
import { insertSyntax } from './insert.ts';
import { commentsAround, depthOf, type Layout, listComments, locationsAt, ownerOf } from './layout.ts';
import { attachComments, commentsAbove, commentsOn, linesOf, unlink } from './lines.ts';
import { removeEntry, removeIdleHeader, removeValue } from './remove.ts';
import { commentsInside, type KeyPart, newKey, toSyntax } from './syntax.ts';

/** Moves the text of `value` from one key to another that is not there yet. */
export function moveValue(layout: Layout, from: KeyPath, to: KeyPath, value: TomlValue): void {
  if (from.length === to.length && startsWith(to, from.slice(0, -1))) rename(layout, from, to);
  else if (layout.headersUnder(from).size === 0 || takesHeaders(layout, from, to)) relocate(layout, from, to);
  else moveInline(layout, from, to, value);
}

/** Moves the comments of one key to another. Comments inside an inline table are left where they are. */
export function moveComments(layout: Layout, from: KeyPath, to: KeyPath): void {
  const [source, target] = [ownerOf(layout, from), ownerOf(layout, to)];
  if (!source || !target || 'lead' in source || 'lead' in target) return;
  const comments = commentsAround(source);
  for (const line of commentsAbove(source)) unlink(line);
  source.comment = '';
  attachComments(target, comments);
}

function rename(layout: Layout, from: KeyPath, to: KeyPath): void {
  for (const { entry, base } of locationsAt(layout, from)) {
    entry.key = rekeyed(entry.key, from.slice(base), to.slice(base));
  }
  retitle(layout, from, to);
}

/** Whether a comment is a disabled setting, like `# x = 1`, for a key other than `path`. It stays when `path` moves. */
function isOtherSetting(comment: string, path: KeyPath): boolean {
  const found = /^#\s*(?:([\w.-]+|"[^"]*")\s*=\s*(?:["'[{\d]|true|false)|[\]}]$)/.exec(comment);
  return found !== null && found[1] !== path.at(-1);
}

/** Moves a value. Headers under `from` are renamed in place. Entries elsewhere are reinserted with their comments. */
function relocate(layout: Layout, from: KeyPath, to: KeyPath): void {
  const locations = locationsAt(layout, from);
  const travellers = locations.map((location) => {
    const comments = commentsAround(location.entry);
    const rest = location.entry.key.slice(from.length - location.base).map((part) => part.name);
    const staying = location.container ? 0 : comments.above.findLastIndex((text) => isOtherSetting(text, from)) + 1;
    if (staying > 0) for (const line of commentsAbove(location.pair).slice(staying)) unlink(line);
    removeEntry(location, from, staying > 0 ? 'drop-own-comments' : 'drop-all-comments');
    const above = comments.above.slice(staying);
    return { path: [...to, ...rest], value: location.entry.value, comments: { ...comments, above } };
  });
  retitle(layout, from, to);
  for (const { path, value, comments } of travellers) insertSyntax(layout, path, value, comments);
  if (locations[0]) removeIdleHeader(layout, locations[0].section);
}

function retitle(layout: Layout, from: KeyPath, to: KeyPath): void {
  const headers = [...layout.headersUnder(from)];
  for (const header of headers) header.key = rekeyed(header.key, from, to);
  layout.changePaths(headers, (path) => [...to, ...path.slice(from.length)]);
}

/** Replaces the prefix `from` of a key with `to`. Parts that stay the same keep their spelling. */
function rekeyed(key: KeyPart[], from: KeyPath, to: KeyPath): KeyPart[] {
  const start = newKey(namesOf(to)).map((part, index) => {
    const old = key[index];
    return old?.name === part.name ? old : { ...part, dot: old?.dot ?? part.dot };
  });
  return [...start, ...key.slice(namesOf(from).length)];
}

/**
 * Whether a table that moves to `to` can still be written with headers. A header cannot name a table inside an inline
 * table or inside another array item. Nor may it come before the dotted keys that define one of its parent tables.
 */
function takesHeaders(layout: Layout, from: KeyPath, to: KeyPath): boolean {
  return to.every((step, depth) => {
    const ancestor = to.slice(0, depth + 1);
    if (startsWith(from, ancestor) || startsWith(ancestor, from)) return true;
    const locations = locationsAt(layout, ancestor);
    return (
      typeof step === 'string' &&
      locations.every((location) => location.section === layout.top && depthOf(location) > depth + 1)
    );
  });
}

/** Moves a table by replacing its headers with one inline table. All its comments go above the new line. */
function moveInline(layout: Layout, from: KeyPath, to: KeyPath, value: TomlValue): void {
  const entries = locationsAt(layout, from).map(({ entry }) => entry);
  const above = [
    ...entries.flatMap((entry) => [...listComments(commentsAround(entry)), ...commentsInside(entry.value)]),
    ...[...layout.headersUnder(from)].flatMap(linesOf).flatMap(commentsOn),
  ];
  removeValue(layout, from, 'drop-all-comments');
  insertSyntax(layout, to, toSyntax(value), { above });
}
