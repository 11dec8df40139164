import { inFile, previewChanges } from '../../config/change.ts';
import { isProjectFile } from '../../config/files.ts';
import { givenBy } from '../../config/resolve.ts';
import { fileAt, type Setup } from '../../config/setup.ts';
import { hidesSecretVariables } from '../environment/secrets.ts';
import { type AccessChoice, accessEdits } from './choice.ts';
import { PROJECT_EDIT } from './env-files.ts';
import { WORKSPACE } from './policy.ts';
import type { HideTick } from './ticks.ts';

/** A choice that selects something, and so can be refined. */
export type AccessDraft = Exclude<AccessChoice, { system: 'default' }>;

/** Whether an administrator's policy would overrule the choice. */
export function isRuledOut(setup: Setup, file: string, choice: AccessChoice): boolean {
  // Most machines have no policy, and the edits take a search for toolchains.
  if (setup.requirements.text === undefined && setup.managed.text === undefined) return false;
  const result = previewChanges(setup, inFile(file, accessEdits(setup, file, choice)));
  return givenBy(result, file).access.cappedBy !== undefined;
}

/** The workspace, with caches wherever they can be had. A project's file is shared, so it cannot name them. */
export function recommendedAccess(setup: Setup, file: string): AccessDraft {
  const plain: AccessDraft = { system: 'default_permissions', name: WORKSPACE };
  const withCaches: AccessDraft = { ...plain, refine: { allow: ['caches'] } };
  return isProjectFile(setup, file) || isRuledOut(setup, file, withCaches) ? plain : withCaches;
}

/** What a choice hides. `project-edit` is the workspace with one tick. */
export function hiddenBy({ name, refine }: AccessDraft): HideTick[] {
  return [...new Set([...(refine?.hide ?? []), ...(name === PROJECT_EDIT ? (['env-files'] as const) : [])])];
}

/** The choice with exactly this hidden. `project-edit` gives way to the workspace where it cannot do that. */
export function hiding(choice: AccessDraft, hide: HideTick[]): AccessDraft {
  const refine = { ...choice.refine, hide };
  const givesWay = choice.name === PROJECT_EDIT && (hide.includes('home') || !hide.includes('env-files'));
  return givesWay ? { ...choice, system: 'default_permissions', name: WORKSPACE, refine } : { ...choice, refine };
}

/** Secret variables are hidden whatever the access, so starting from another one must not bring them back. */
export function keepingSecrets(setup: Setup, file: string, choice: AccessDraft): AccessDraft {
  const { refine = {} } = choice;
  if (refine.hide || !hidesSecretVariables(fileAt(setup, file).doc.data)) return choice;
  return { ...choice, refine: { ...refine, hide: ['env-vars'] } };
}
