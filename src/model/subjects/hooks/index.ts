import type { Subject } from '../../core/subject.ts';
import { HOOK_CHECKS } from './checks.ts';
import { compareHooks, describeHook, describeNotify } from './compare.ts';

export { HOOKS_ITEM, NOTIFY_ITEM } from './form.ts';
export { type Hook, hookMergeEdits, hooksIn } from './handlers.ts';
export { hooksDataAt, hooksFiles } from './json-file.ts';
export * from './loaded.ts';
export { hookHash, hookStatePath, removingWithTrust, renamingWithTrust } from './trust.ts';

export const HOOKS: Subject = {
  checks: HOOK_CHECKS,
  comparisons: [compareHooks],
  effectWords: { hook: describeHook, program: describeNotify },
};
