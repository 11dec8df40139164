import { type KeyPath, leavesOf, type TomlValue, valueAt } from '../../toml/values.ts';
import { maskValue } from '../secrets/mask.ts';
import { withoutTrust } from '../subjects/trust/lookup.ts';
import { addsUp, type Origin, originsOf } from './layers.ts';
import { overruling } from './overruled.ts';
import type { Resolution } from './resolve.ts';
import { fits, shapeAt } from './schema.ts';

/** One value of the merged config, masked, with where it came from. */
export interface Explained extends Origin {
  key: string[];
  overrides: Origin[];
  /** Why Codex does not act on it, though it won the merge. */
  ignored?: string;
}

function whyIgnored(resolution: Resolution, key: string[], value: TomlValue): string | undefined {
  return shapeAt(key) ? overruling(resolution, key, value) : 'not a key that Codex is known to read';
}

/** Every leaf at or below `path`. Hooks add up, so each layer's stand on their own. */
export function explainSettings(resolution: Resolution, path: string[]): Explained[] {
  const masked = (key: KeyPath, origin: Origin): Origin => ({ ...origin, value: maskValue(key, origin.value) });
  return leavesOf(valueAt(resolution.merged, path) ?? {}, path).flatMap(({ path: key, value }) => {
    const origins = originsOf(resolution, key).map((origin) => masked(key, origin));
    const inEffect = addsUp(key) ? origins.toReversed() : origins.slice(0, 1);
    const ignored = whyIgnored(resolution, key, value);
    return inEffect.map((origin) => ({ key, ...origin, overrides: origins.slice(inEffect.length), ignored }));
  });
}

/** The lines whose value keeps Codex from starting, as far as one value alone can tell. `doctor` finds the rest. */
export function fatalSettings(resolution: Resolution): (Origin & { key: string[] })[] {
  return leavesOf(withoutTrust(resolution.merged)).flatMap(({ path: key, value }) => {
    const shape = shapeAt(key);
    const isRetired = key.join() === 'profile' || (key.join() === 'approval_policy' && value === 'untrusted');
    const [origin] = isRetired || (shape && !fits(shape, value)) ? originsOf(resolution, key) : [];
    return origin ? { ...origin, key } : [];
  });
}
