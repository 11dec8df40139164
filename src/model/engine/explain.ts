import { leavesOf, valueAt } from '../../toml/values.ts';
import { type Catalog, SNAPSHOT_CATALOG } from '../core/catalog.ts';
import { addsUp, type Origin, originsOf } from '../core/config/layers.ts';
import { type Resolution, whyOverruled } from '../core/config/resolve.ts';
import { withoutTrust } from '../core/config/trust.ts';
import { APPROVAL_POLICY } from '../core/keys/approval.ts';
import { flagAt, whyIdleFlag } from '../core/keys/features.ts';
import { HOOKS_KEY } from '../core/keys/hooks.ts';
import { LEGACY_PROFILE_KEY } from '../core/keys/profiles.ts';
import { fits, shapeAt } from '../core/schema.ts';
import { maskKey, maskString, maskValue } from '../core/secrets/mask.ts';
import { behaviourOf, isOlder } from '../core/versions.ts';
import { type LoadedHook, loadedHooks } from '../subjects/hooks/index.ts';

/** One value of the merged config, with its secrets masked, and the file and line that it came from. */
export interface ExplainedSetting extends Origin {
  key: string[];
  overrides: Origin[];
  /** Why Codex ignores the value, even though no other file overrides it. */
  ignored?: string;
}

// Why the installed Codex ignores the key, if it does. An unknown key is not reported if Codex is newer than our
// schema, since that Codex may know the key.
function whyUnread(catalog: Catalog, key: string[]): string | undefined {
  const mayBeRead = shapeAt(key) || flagAt(catalog, key) || isOlder(SNAPSHOT_CATALOG.version, catalog.version);
  return whyIdleFlag(catalog, key) ?? (mayBeRead ? undefined : 'not a key that Codex is known to read');
}

/** Explains every value at or below `path`. Hooks add up across layers, so each layer's hooks get an entry. */
export function explainSettings(resolution: Resolution, path: string[], catalog: Catalog): ExplainedSetting[] {
  const isReplaced = ({ file }: Origin): boolean =>
    resolution.setup.project.folders.some(({ config, mainHooks }) => mainHooks && config.path === file);
  return leavesOf(valueAt(resolution.merged, path) ?? {}, path).flatMap(({ path: key, value }) => {
    const origins = originsOf(resolution, key).map((origin) => ({ ...origin, value: maskValue(key, origin.value) }));
    const inEffect = addsUp(key) ? origins.toReversed() : origins.slice(0, 1);
    const ignored = whyUnread(catalog, key) ?? whyOverruled(resolution, key, value);
    return inEffect.map((origin) => {
      const replaced =
        addsUp(key) && isReplaced(origin) ? "a linked worktree has the main checkout's hooks" : undefined;
      return { key: maskKey(key), ...origin, overrides: origins.slice(inEffect.length), ignored: ignored ?? replaced };
    });
  });
}

/** The settings whose value alone keeps Codex from starting. `doctor` also finds faults that involve several keys. */
export function fatalSettings(resolution: Resolution): (Origin & { key: string[] })[] {
  const refusesUntrusted = (): boolean => behaviourOf(resolution.setup.machine.codexVersion?.()).refusesUntrusted;
  return leavesOf(withoutTrust(resolution.merged)).flatMap(({ path: key, value }) => {
    const shape = shapeAt(key);
    const isRetired =
      key.join() === LEGACY_PROFILE_KEY ||
      (key.join() === APPROVAL_POLICY && value === 'untrusted' && refusesUntrusted());
    const [origin] = isRetired || (shape && !fits(shape, value)) ? originsOf(resolution, key) : [];
    return origin ? { ...origin, key } : [];
  });
}

export type RequiredSetting = ReturnType<typeof requiredSettings>[number];

/** The settings in an administrator's requirements.toml, with secrets masked. Hooks and rules are listed elsewhere. */
export function requiredSettings({ setup: { requirements } }: Resolution) {
  const { doc } = requirements;
  const { [HOOKS_KEY]: _, rules: __, ...limits } = doc.data;
  return leavesOf(limits).map(({ path: key, value }) => ({ key, value: maskValue(key, value), line: doc.lineOf(key) }));
}

export type ExplainedHook = Pick<LoadedHook, 'event' | 'matcher' | 'command' | 'file' | 'line' | 'state'>;

export function explainHooks(resolution: Resolution): ExplainedHook[] {
  return loadedHooks(resolution).map(({ event, matcher, command, path, file, line, state }) => {
    return { event, matcher, command: command && maskString([...path, 'command'], command), file, line, state };
  });
}
