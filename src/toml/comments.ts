import type { Comments } from './edits.ts';
import type { Layout } from './layout/layout.ts';
import { commentsAround, ownerOf } from './layout/locate.ts';
import { readLayout } from './layout/read.ts';
import type { TomlDocument } from './parse.ts';
import type { KeyPath } from './values.ts';

/** Callers ask about many keys of one document. */
const layouts = new WeakMap<TomlDocument, Layout>();

/** The comment block directly above a key, an array item or a table's own header, and its trailing comment. */
export function commentsOf(doc: TomlDocument, path: KeyPath): Comments {
  const layout = layouts.get(doc) ?? readLayout(doc);
  layouts.set(doc, layout);
  const owner = ownerOf(layout, path);
  return owner ? commentsAround(owner) : { above: [] };
}
