import type { Edit } from '../../../toml/edits.ts';
import { entriesAt, stringAt } from '../../../toml/values.ts';
import { fileAt, ownFiles, type Setup } from '../../config/setup.ts';
import { hasHandEdits, selectedMade } from './definitions.ts';
import { isPlainProjectEdit, PROJECT_EDIT } from './env-files.ts';
import { madeAnswers } from './saved-answers.ts';

const removal = (name: string): Edit => ({ op: 'remove', path: ['permissions', name] });

/** Whether a profile is extended anywhere, or selected in a file other than `file`. */
function isUsedElsewhere(setup: Setup, file: string, name: string): boolean {
  return ownFiles(setup).some(({ path: other, doc }) => {
    const extended = entriesAt(doc.data, ['permissions']).map(([, profile]) => stringAt(profile, ['extends']));
    return extended.includes(name) || (other !== file && doc.data.default_permissions === name);
  });
}

/** Takes out the profile that we made when `next` replaces it, unless it holds more than ticks or is still used. */
export function spareMade(setup: Setup, file: string, next: string | undefined): Edit[] {
  const { data } = fileAt(setup, file).doc;
  const name = String(data.default_permissions);
  const { writable = [], denied = [], allow = [], hide = [], hosts = [] } = madeAnswers(data)?.refine ?? {};
  const hasOnlyTicks = writable.length + denied.length === 0 && allow.length + hide.length + hosts.length > 0;
  const isSpare = hasOnlyTicks && name !== next && !isUsedElsewhere(setup, file, name);
  return isSpare && !hasHandEdits(selectedMade(data) ?? {}) ? [removal(name)] : [];
}

/** Takes `project-edit` out again when it is still as we wrote it and nothing else refers to it. */
export function spareDefinition(setup: Setup, file: string): Edit[] {
  const isSpare = !isUsedElsewhere(setup, file, PROJECT_EDIT) && isPlainProjectEdit(fileAt(setup, file).doc.data);
  return isSpare ? [removal(PROJECT_EDIT)] : [];
}
