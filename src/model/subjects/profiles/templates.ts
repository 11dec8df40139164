import { resolveBelow } from '../../core/config/resolve.ts';
import type { Setup } from '../../core/config/setup.ts';
import type { AccessBase, FileAnswers } from '../../core/forms/answers.ts';
import { DEFAULT_PERMISSIONS, SANDBOX_MODE, SANDBOX_WORKSPACE_WRITE } from '../../core/keys/access.ts';
import { READ_ONLY, SANDBOX_MODES, WORKSPACE } from '../../core/sandbox/policy.ts';
import { profileBase } from '../access/index.ts';

export interface Template {
  name: string;
  summary: string;
  answers(setup: Setup, file: string): FileAnswers;
}

/**
 * Picks read-only or project-editing access for a profile's file. It is a `sandbox_mode` if the layers below use
 * Codex's older sandbox settings, and otherwise a built-in permission profile.
 */
function followingBase(setup: Setup, file: string, access: 'read' | 'write'): AccessBase {
  const { access: below, merged } = resolveBelow(setup, file);
  const hasOptions = below.system === 'default' && access === 'write' && merged[SANDBOX_WORKSPACE_WRITE] !== undefined;
  if (below.system === SANDBOX_MODE || hasOptions)
    return { system: SANDBOX_MODE, name: access === 'read' ? 'read-only' : 'workspace-write' };
  return profileBase(access === 'read' ? READ_ONLY : WORKSPACE);
}

/** Returns the inherited sandbox, for a profile to set itself. Later edits to config.toml cannot remove it. */
function pinnedSandbox(setup: Setup, file: string): AccessBase {
  const { system, name, sandboxed } = resolveBelow(setup, file).access;
  const mode = SANDBOX_MODES.find((known) => known === name);
  if (sandboxed && system === DEFAULT_PERMISSIONS) return { system, name };
  return sandboxed && system === SANDBOX_MODE && mode ? { system, name: mode } : followingBase(setup, file, 'write');
}

export const TEMPLATES: readonly Template[] = [
  { name: 'deep_review', summary: 'Extra-high reasoning effort', answers: () => ({ effort: 'xhigh' }) },
  { name: 'quick', summary: 'Low reasoning effort', answers: () => ({ effort: 'low' }) },
  {
    name: 'inspect',
    summary: 'Read only',
    answers: (setup, file) => ({ access: { base: followingBase(setup, file, 'read') } }),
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
