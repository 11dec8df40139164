import { valueAt } from '../../../../toml/values.ts';
import type { Finding } from '../../../checks/finding.ts';
import type { Check } from '../../../checks/input.ts';
import { at, topFile } from '../../../checks/parts.ts';
import { ruledOutBy } from '../../../config/requirements.ts';
import { type Resolution, resolve } from '../../../config/resolve.ts';
import { placeOf } from '../../../config/setup.ts';
import { counted } from '../../../words.ts';
import { awaitsTrust, HOOK_STATES, type LoadedHook, loadedHooks, switchedOffBy } from '../loaded.ts';

function onHook({ setup }: Resolution, hook: LoadedHook): Finding | [] {
  const { file, line, path, event, state } = hook;
  const found = { impact: 'ignored', file, line, path, restsOn: 'machine', cause: state } as const;
  if (awaitsTrust(hook)) {
    const message = `Codex skips this ${event} hook: it is ${HOOK_STATES[state]}.`;
    return { id: 'untrusted-hook', ...found, message, remedy: 'Start Codex, and review it with /hooks.' };
  }
  if (state !== 'barred') return [];
  const reason = ruledOutBy(setup.machine, placeOf(setup.requirements, ['allow_managed_hooks_only']));
  return {
    id: 'ruled-out',
    ...found,
    message: `This ${event} hook never runs: ${reason}.`,
    remedy: 'Ask your administrator.',
  };
}

/** A profile that switches off the hooks of the base is meant to. */
function onSwitch(resolution: Resolution, hooks: LoadedHook[]): Finding[] {
  const path = switchedOffBy(resolution.effective);
  const off = hooks.filter(({ state }) => state === 'off');
  if (!path || off.length === 0) return [];
  const { requirements } = resolution.setup;
  const file = valueAt(resolution.merged, path) === false ? topFile(resolution, path) : requirements;
  if (resolution.profile !== undefined && !off.some((hook) => hook.file === file.path)) return [];
  const message = `Hooks are switched off, so Codex skips the ${counted(off.length, 'hook')} that you have.`;
  return [
    { id: 'hooks-off', impact: 'ignored', ...at(file, path), message, remedy: 'Remove this line to let them run.' },
  ];
}

/** The hooks that are in order, and that Codex still skips. */
export const checkIdleHooks: Check = ({ setup, here }) =>
  [here, ...[...setup.overlays].flatMap(([name, { doc }]) => (doc.data.hooks ? resolve(setup, name) : []))].flatMap(
    (resolution) => {
      const hooks = loadedHooks(resolution);
      return [...onSwitch(resolution, hooks), ...hooks.flatMap((hook) => onHook(resolution, hook))];
    },
  );
