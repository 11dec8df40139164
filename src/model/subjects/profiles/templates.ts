import { resolveBelow } from '../../core/config/resolve.ts';
import type { Setup } from '../../core/config/setup.ts';
import type { AccessBase, FileAnswers } from '../../core/forms/answers.ts';
import { DEFAULT_PERMISSIONS, SANDBOX_MODE, SANDBOX_WORKSPACE_WRITE } from '../../core/keys/access.ts';
import { READ_ONLY, WORKSPACE } from '../../core/sandbox/policy.ts';
import { profileBase } from '../access/index.ts';
import { hasLegacyTable } from './names.ts';

export interface Template {
  name: string;
  summary: string;
  answers(setup: Setup, file: string): FileAnswers;
}

/** Read-only access, set with `sandbox_mode` if a lower layer uses that key, or else with a permission profile. */
function readOnly(setup: Setup, file: string): AccessBase {
  const { system } = resolveBelow(setup, file).access;
  return system === SANDBOX_MODE ? { system, name: 'read-only' } : profileBase(READ_ONLY);
}

/**
 * The inherited sandbox, or workspace access if there is none. The profile sets it explicitly, so that a later change
 * to config.toml cannot switch the profile's sandbox off.
 */
function pinnedSandbox(setup: Setup, file: string): AccessBase {
  const { access, merged } = resolveBelow(setup, file);
  if (access.system === DEFAULT_PERMISSIONS) return profileBase(access.sandboxed ? access.name : WORKSPACE);
  // Selecting a permission profile makes Codex ignore `[sandbox_workspace_write]`, so do it only without that table.
  if (access.system === 'default' && merged[SANDBOX_WORKSPACE_WRITE] === undefined) return profileBase(WORKSPACE);
  return { system: SANDBOX_MODE, name: access.name === 'read-only' ? 'read-only' : 'workspace-write' };
}

export const TEMPLATES: readonly Template[] = [
  { name: 'deep_review', summary: 'Extra-high reasoning effort', answers: () => ({ effort: 'xhigh' }) },
  { name: 'quick', summary: 'Low reasoning effort', answers: () => ({ effort: 'low' }) },
  {
    name: 'inspect',
    summary: 'Read only',
    answers: (setup, file) => ({ access: { base: readOnly(setup, file) } }),
  },
  {
    name: 'ci',
    summary: 'Never asks, and stays in the sandbox',
    answers: (setup, file) => ({ approval: 'never', access: { base: pinnedSandbox(setup, file) } }),
  },
];

export function findTemplate(name: string): Template | undefined {
  return TEMPLATES.find((template) => template.name === name);
}

/** The profile templates whose names no existing profile has taken. */
export function freeTemplates(setup: Setup): Template[] {
  return TEMPLATES.filter(({ name }) => !setup.overlays.has(name) && !hasLegacyTable(setup, name));
}
