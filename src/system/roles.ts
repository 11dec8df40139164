import type { Setup } from '../model/config/setup.ts';
import { ownRoleFiles } from '../model/subjects/agents/checks.ts';
import { host } from './host.ts';
import { readSource } from './read.ts';

/** The setup with these files read as roles, which lets a plan change them. */
export function withRoles(setup: Setup, paths: readonly string[]): Setup {
  return { ...setup, texts: new Map([...setup.texts, ...paths.map((path) => [path, readSource(path)] as const)]) };
}

export const withOwnRoles = (setup: Setup): Setup => withRoles(setup, ownRoleFiles(setup, host));
