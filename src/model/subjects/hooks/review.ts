import { isProjectFile, profileAt } from '../../config/files.ts';
import { givenBy, resolve } from '../../config/resolve.ts';
import { ownFiles, type Setup } from '../../config/setup.ts';
import { maskString } from '../../secrets/mask.ts';
import type { Hook } from './handlers.ts';
import { type LoadedHook, loadedHooks } from './loaded.ts';

export const whenOf = ({ event, matcher }: Hook): string => [event, matcher].filter(Boolean).join(' ');

export const commandOf = ({ command = 'not a command', path }: Hook): string =>
  maskString([...path, 'command'], command);

export const hookName = (hook: Hook): string => `${whenOf(hook)}: ${commandOf(hook)}`;

/** The hooks that Codex loads beside `file`. A project's own count even while it is not trusted. */
export function hooksBeside(setup: Setup, file: string): LoadedHook[] {
  return loadedHooks(isProjectFile(setup, file) ? givenBy(setup, file) : resolve(setup, profileAt(setup, file)));
}

function switchOf(hook: LoadedHook, earlier: readonly LoadedHook[]): string | [] {
  const name = hookName(hook);
  const twins = earlier.filter((old) => old.file === hook.file && hookName(old) === name);
  const was = (twins.find(({ path }) => path.join() === hook.path.join()) ?? twins[0])?.state;
  if (was === undefined || was === hook.state) return [];
  if (hook.state === 'disabled') return `Switches off ${name}`;
  if (was === 'disabled') return `Switches on ${name}`;
  return hook.state === 'trusted' ? `Trusts ${name}` : [];
}

/** A sentence for each hook that stays, and is trusted or switched. */
export function hookSwitches(before: Setup, after: Setup): string[] {
  const sentences = ownFiles(after).flatMap(({ path }) => {
    const earlier = hooksBeside(before, path);
    return hooksBeside(after, path).flatMap((hook) => switchOf(hook, earlier));
  });
  return [...new Set(sentences)];
}
