import { EditError } from '../errors.ts';
import { formatKey, namesOf } from '../keys.ts';
import { plainEquals } from '../layout/items.ts';
import { Layout } from '../layout/layout.ts';
import { printLine, type Section } from '../layout/lines.ts';
import { commentsAround, type Location, listComments, locationsAt } from '../layout/locate.ts';
import { linesOf } from '../layout/remove.ts';
import { commentsIn, printEntry } from '../layout/syntax.ts';
import type { TomlDocument } from '../parse.ts';
import { isTable, type KeyPath, valueAt } from '../values.ts';
import { editToml, expectData, parseEdited } from './editor.ts';

/** Moves a table out into a document of its own. Each comment ends up in exactly one of the two documents. */
export function extractTable(doc: TomlDocument, path: KeyPath): { extracted: string; rest: TomlDocument } {
  const table = valueAt(doc.data, path);
  if (!isTable(table)) throw new EditError(`Cannot extract ${formatKey(path)}: it is not a table`);
  const layout = new Layout(doc.text);
  const own = layout.sectionAt(path);
  const under = layout.sectionsUnder(path);
  const subTables = layout.sections.filter((section) => under.has(section) && section !== own);
  const blocks = [
    own ? ownLines(own) : locationsAt(layout, path).flatMap((location) => spotLines(location, path)),
    ...subTables.map((section) => subTableLines(section, namesOf(path).length)),
  ];
  const { eol } = layout.top.line;
  const texts = blocks.filter((lines) => lines.length > 0).map((lines) => lines.join(eol) + eol);
  const { text } = expectData(parseEdited(texts.join(eol)), table);
  return { extracted: text, rest: editToml(doc, [{ op: 'remove', path, withComments: true }]) };
}

function ownLines(section: Section): string[] {
  return linesOf(section).flatMap((line) => (line.kind === 'header' ? commentsIn(line.comment) : printLine(line)));
}

function subTableLines(section: Section, depth: number): string[] {
  return linesOf(section).map((line) =>
    printLine(line.kind === 'header' ? { ...line, key: line.key.slice(depth) } : line),
  );
}

/** Rewrites a dotted key or inline table as top-level lines. Extracting `a` turns `a.b = 1` into `b = 1`. */
function spotLines({ entry, base }: Location, path: KeyPath): string[] {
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
