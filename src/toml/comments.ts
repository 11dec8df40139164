import type { Comments } from './edits.ts';
import { commentsAround, ownerOf } from './layout/locate.ts';
import { readLayout } from './layout/read.ts';
import type { TomlDocument } from './parse.ts';
import { remembered } from './remembered.ts';
import type { KeyPath } from './values.ts';

/** Callers ask about many keys of one document. */
const layoutOf = remembered(readLayout);

/** The comment block directly above a key, an array item or a table's own header, and its trailing comment. */
export function commentsOf(doc: TomlDocument, path: KeyPath): Comments {
  const owner = ownerOf(layoutOf(doc), path);
  return owner ? commentsAround(owner) : { above: [] };
}
