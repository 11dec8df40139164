import { isTable, type Leaf, leavesOf, startsWith, type TomlTable } from '../../toml/values.ts';
import { codexStateIn, type Omission, stateOmissions } from '../core/config/codex-state.ts';
import { fileExists, ownFiles, type Setup } from '../core/config/setup.ts';
import { withoutTrust } from '../core/config/trust.ts';
import { fits, walkConfig } from '../core/schema.ts';
import { cacheKeysIn } from '../subjects/toolchains/index.ts';

/** Whether the user has any settings besides those that Codex saves by itself. False if the config does not parse. */
export function hasOwnSettings({ user, overlays }: Setup): boolean {
  const data = withoutTrust(user.doc.data);
  const values = leavesOf(data).filter(({ value }) => !isTable(value));
  // Skip `codexStateIn` for an empty config. It loads the table of keys, which would delay the first screen.
  const state = values.length > 0 ? codexStateIn(data) : [];
  const isOwn = ({ path }: Leaf): boolean => !state.some((part) => startsWith(path, part.path));
  return !user.fault && (overlays.size > 0 || values.some(isOwn));
}

/** Whether the user has set nothing up: at most a valid config exists, with only keys that Codex saves by itself. */
export function isUntouched(setup: Setup): boolean {
  const { user, userHooks } = setup;
  const others = [...ownFiles(setup).filter((file) => file !== user), userHooks];
  if (user.fault || others.some(fileExists) || hasOwnSettings(setup)) return false;
  let isSound = true;
  walkConfig(user.doc.data, (_, value, shape) => {
    isSound &&= shape !== undefined && fits(shape, value);
  });
  return isSound;
}

/** The kind of export. `file` (`export`) keeps paths as written. `bundle` (`export --all`) makes them portable. */
export type ExportForm = 'file' | 'bundle';

/** The parts of a config that describe only this machine, and that an export therefore leaves out. */
export function machineStateIn(data: TomlTable, form: ExportForm = 'file'): Omission[] {
  const caches = form === 'file' ? cacheKeysIn(data) : [];
  return [
    ...codexStateIn(data),
    ...stateOmissions(caches, "this machine's caches; `init --allow caches` makes another's"),
  ];
}
