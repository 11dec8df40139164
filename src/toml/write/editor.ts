import { type Comments, Draft, type Edit } from '../edits.ts';
import { EditError, TomlError } from '../errors.ts';
import { commentsAround, Layout, ownerOf } from '../layout/layout.ts';
import { moveComments, moveValue } from '../layout/move.ts';
import { removeValue } from '../layout/remove.ts';
import { keepEmpty, setValue } from '../layout/replace.ts';
import { memoize } from '../memoize.ts';
import { parseToml, type TomlDocument } from '../parse.ts';
import { type KeyPath, sameValue, type TomlTable } from '../values.ts';

/** Applies the edits in order, and leaves every other byte as it is. The result is parsed once, to verify it. */
export function editToml(doc: TomlDocument, edits: readonly Edit[]): TomlDocument {
  if (edits.length === 0) return doc;
  const layout = new Layout(doc.text);
  const draft = new Draft(doc.data, {
    set: (data, path, value, style) => setValue(layout, data, path, value, style),
    remove: (path, mode) => removeValue(layout, path, mode),
    emptied: (path) => keepEmpty(layout, path, []),
    move: (from, to, value) => moveValue(layout, from, to, value),
    join: (from, to) => moveComments(layout, from, to),
  });
  for (const edit of edits) draft.apply(edit);
  const text = layout.print();
  return expectData(text === doc.text ? doc : parseEdited(text), draft.root);
}

export function parseEdited(text: string): TomlDocument {
  try {
    return parseToml(text);
  } catch (error) {
    throw error instanceof TomlError ? new EditError(`The edited text would not be valid: ${error.message}`) : error;
  }
}

export function expectData(doc: TomlDocument, expected: TomlTable): TomlDocument {
  if (sameValue(doc.data, expected)) return doc;
  throw new EditError('The edited text would not hold exactly the intended settings');
}

/** Cached, since callers ask for the comments of many keys of one document. */
const layoutOf = memoize((doc: TomlDocument) => new Layout(doc.text));

/** The comment block directly above a key, an array item or a table's own header, and its trailing comment. */
export function commentsOf(doc: TomlDocument, path: KeyPath): Comments {
  const owner = ownerOf(layoutOf(doc), path);
  return owner ? commentsAround(owner) : { above: [] };
}
