import { editToml, expectData, parseEdited } from '../editor.ts';
import { EditError, editsBetween } from '../edits.ts';
import type { TomlDocument } from '../parse.ts';
import type { TomlTable } from '../values.ts';
import { withLostComments } from './comments.ts';
import { revertLines, type Versions } from './lines.ts';

function closestDocument(versions: Versions, wanted: TomlTable): TomlDocument {
  try {
    return parseEdited(revertLines(versions, wanted, 'all'));
  } catch (error) {
    if (!(error instanceof EditError)) throw error;
    // An old line does not fit a table that has been written in another form since.
    return parseEdited(revertLines(versions, wanted, 'comments'));
  }
}

/**
 * Reverses the change from `before` to `after` in the current text, which then holds exactly `wanted`.
 * Old lines come back as they were written, the editor does what lines cannot, and no comment is lost on the way.
 */
export function revertToml(versions: Versions, wanted: TomlTable): string {
  const closest = closestDocument(versions, wanted);
  const edited = editToml(closest, editsBetween(closest.data, wanted));
  return expectData(parseEdited(withLostComments(edited, versions)), wanted).text;
}
