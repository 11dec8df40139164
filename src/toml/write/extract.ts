import { EditError } from '../errors.ts';
import { formatKey, namesOf } from '../keys.ts';
import { plainEquals } from '../layout/items.ts';
import { commentsAround, Layout, type Location, listComments, locationsAt } from '../layout/layout.ts';
import { type Header, linesOf, printLine } from '../layout/lines.ts';
import { commentsIn, printEntry } from '../layout/syntax.ts';
import type { TomlDocument } from '../parse.ts';
import { isTable, type KeyPath, valueAt } from '../values.ts';
import { editToml, expectData, parseEdited } from './editor.ts';

/** Moves a table out into a document of its own. Each comment ends up in exactly one of the two documents. */
export function extractTable(doc: TomlDocument, path: KeyPath): { extracted: string; rest: TomlDocument } {
  const table = valueAt(doc.data, path);
  if (!isTable(table)) throw new EditError(`Cannot extract ${formatKey(path)}: it is not a table`);
  const layout = new Layout(doc.text);
  const depth = namesOf(path).length;
  const headers = [...layout.headersUnder(path)];
  const blocks = [
    locationsAt(layout, path).flatMap((location) => locationLines(location, path)),
    ...headers.filter(({ key }) => key.length === depth).map((own) => tableLines(own, depth)),
    ...headers.filter(({ key }) => key.length > depth).map((inner) => tableLines(inner, depth)),
  ];
  const { eol } = layout.top;
  const texts = blocks.filter((lines) => lines.length > 0).map((lines) => lines.join(eol) + eol);
  const { text } = expectData(parseEdited(texts.join(eol)), table);
  return { extracted: text, rest: editToml(doc, [{ op: 'remove', path, withComments: true }]) };
}

/** A table's lines, with the first `depth` names cut from its header. If no name is left, only its comment is kept. */
function tableLines(header: Header, depth: number): string[] {
  const key = header.key.slice(depth);
  const title = key.length > 0 ? printLine({ ...header, key }) : commentsIn(header.comment);
  return linesOf(header).flatMap((line) => (line === header ? title : printLine(line)));
}

/** Rewrites a dotted key or inline table as top-level lines. Extracting `a` turns `a.b = 1` into `b = 1`. */
function locationLines({ entry, base }: Location, path: KeyPath): string[] {
  const { value } = entry;
  const skipped = path.length - base;
  if (entry.key.length > skipped || value.kind === 'scalar') return entryLines(entry, skipped);
  const items = value.items.flatMap((item) => entryLines(item, 0));
  return [...listComments(commentsAround(entry)), ...commentsIn(value.head), ...items, ...commentsIn(value.tail)];
}

function entryLines(entry: Location['entry'], skipped: number): string[] {
  const { above, trailing } = commentsAround(entry);
  const code = printEntry({ key: entry.key.slice(skipped), equals: plainEquals(entry), value: entry.value });
  return [...above, trailing ? `${code} ${trailing}` : code];
}
