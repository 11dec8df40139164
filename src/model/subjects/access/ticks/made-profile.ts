import { stringAt, type TomlTable, type TomlValue } from '../../../../toml/values.ts';
import { READ_ONLY, WORKSPACE } from '../../../core/sandbox/policy.ts';

export const PROJECT_EDIT = 'project-edit';

/** Part of the name of a permission profile that codex-setup made only to hide files: `private-workspace`. */
export const PRIVATE = 'private';

/** A new permission profile, with a description that explains it in Codex's `/permissions` list. */
export function madeProfile(parent: string, isPrivate = false): TomlTable {
  const does = { [WORKSPACE]: 'Edit the project', [READ_ONLY]: 'Read only' }[parent] ?? `Like ${parent}`;
  const adds = isPrivate ? 'files hidden from commands by' : 'the grants and limits chosen in';
  return { description: `${does}, with ${adds} codex-setup`, extends: parent };
}

export const PROJECT_EDIT_PROFILE = { description: 'Edit the project, keep .env files unreadable', extends: WORKSPACE };

/** Whether codex-setup made a permission profile, judged by its name or description. We remove no other profile. */
export function isMadeProfile(name: string, profile: TomlValue | undefined): boolean {
  const description = stringAt(profile, ['description']) ?? '';
  const isOurName = /^(my|team|private)-(workspace|read-only)(-\d+)?$/.test(name);
  return isOurName || description.endsWith(' codex-setup') || description === PROJECT_EDIT_PROFILE.description;
}
