import { editToml } from '../../../toml/editor.ts';
import type { Edit } from '../../../toml/edits.ts';
import { stringAt, type TomlTable, valueAt } from '../../../toml/values.ts';
import { type Change, type FileForm, inFile, type KeyChange } from '../../config/change.ts';
import { mergeEdits } from '../../config/merge.ts';
import { assertParsed, type Setup } from '../../config/setup.ts';
import { overlayPath } from '../../paths.ts';
import { hooksIn } from '../hooks/handlers.ts';
import { statePath } from '../hooks/trust.ts';
import { keepingProviders } from '../providers/choice.ts';
import { existingOverlay } from './names.ts';

/** Makes plain `codex` do what `codex --profile NAME` does. */
export function promoteChanges(setup: Setup, name: string): KeyChange[] {
  const { user } = setup;
  const { doc } = assertParsed(existingOverlay(setup.overlays, name));
  const provider = stringAt(doc.data, ['model_provider']);
  return [
    ...inFile(user.path, mergeEdits(doc, assertParsed(user).doc.data)),
    ...(provider === undefined ? [] : keepingProviders(setup, provider)),
  ];
}

/** Codex knows a hook by the path of its file, so the records of the profile's hooks move along. */
export function renameChanges(setup: Setup, name: string, newName: string, form: FileForm): Change[] {
  const { path, doc } = assertParsed(existingOverlay(setup.overlays, name));
  const file = overlayPath(setup.machine, newName);
  const recordMoves = (data: TomlTable): Edit[] =>
    hooksIn(doc.data).flatMap((hook): Edit[] => {
      const [from, to] = [statePath(setup, path, hook), statePath(setup, file, hook)];
      if (valueAt(data, from) === undefined) return [];
      return [
        { op: 'remove', path: to },
        { op: 'move', from, to },
      ];
    });
  return [
    { op: 'write', file, text: editToml(doc, recordMoves(doc.data)).text, form },
    ...inFile(setup.user.path, recordMoves(setup.user.doc.data)),
    { op: 'write', file: path, text: undefined },
  ];
}
