import { editsBetween } from '../edits.ts';
import { EditError } from '../errors.ts';
import { Layout } from '../layout/layout.ts';
import { addAfter, addCommentsAbove, commentsOn, type FillerLine, type TomlLine } from '../layout/lines.ts';
import type { TomlDocument } from '../parse.ts';
import { type KeyPath, startsWith, type TomlTable } from '../values.ts';
import { editToml, expectData, parseEdited } from '../write/editor.ts';
import { type DocumentVersions, revertLines } from './lines.ts';
import { isStatement, type Row, readRows, rowsOf } from './rows.ts';

function closestDocument(versions: DocumentVersions, wanted: TomlTable): TomlDocument {
  try {
    return parseEdited(revertLines(versions, wanted, 'all'));
  } catch (error) {
    if (!(error instanceof EditError)) throw error;
    // The old lines no longer fit, as when an inline table has become a `[table]`. Restore only the comments.
    return parseEdited(revertLines(versions, wanted, 'comments'));
  }
}

/**
 * Reverses the change from `before` to `after` in the current text, so that it holds exactly `wanted`. Old lines are
 * restored as they were written where possible, the editor does the rest, and no comment is lost.
 */
export function revertToml(versions: DocumentVersions, wanted: TomlTable): string {
  const closest = closestDocument(versions, wanted);
  const edited = editToml(closest, editsBetween(closest.data, wanted));
  return expectData(parseEdited(withLostComments(edited, versions)), wanted).text;
}

/** The statement that holds `path` or, failing that, the first one inside it. */
function rowAt(rows: readonly Row[], path: KeyPath): Row | undefined {
  return rows.find(
    (row) => row.path && (startsWith(row.path, path) || (row.line.kind === 'pair' && startsWith(path, row.path))),
  );
}

/**
 * Returns the text of `result` with lost comments put back: those that the undone change removed, and those that the
 * user added later. Each goes above its original key, or above the next key that still exists.
 */
function withLostComments(result: TomlDocument, { before, after, current }: DocumentVersions): string {
  const layout = new Layout(result.text);
  const rows = rowsOf(layout, result.data);
  const sources = [before, current].map(readRows);
  const owed = new Map<string, number>();
  const count = (counted: readonly Row[], step: number): void => {
    for (const comment of counted.flatMap(({ line }) => commentsOn(line))) {
      owed.set(comment.trimEnd(), (owed.get(comment.trimEnd()) ?? 0) + step);
    }
  };
  count(sources.flat(), 1);
  count([...readRows(after), ...rows], -1);

  const putBack = (comment: string, following: readonly Row[]): void => {
    let owner: TomlLine | undefined;
    for (const { path } of following) owner ??= path && rowAt(rows, path)?.line;
    if (owner && isStatement(owner)) addCommentsAbove(owner, [comment]);
    else addAfter<FillerLine>(layout.top.line.previous, { kind: 'comment', text: comment });
  };
  for (const source of sources) {
    for (const [index, { line }] of source.entries()) {
      for (const comment of commentsOn(line)) {
        const missing = owed.get(comment.trimEnd()) ?? 0;
        if (missing > 0) putBack(comment, source.slice(index));
        owed.set(comment.trimEnd(), missing - 1);
      }
    }
  }
  return layout.print();
}
