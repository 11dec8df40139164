import { formatValue } from '../../toml/format.ts';
import { formatKey } from '../../toml/keys.ts';
import type { TomlValue } from '../../toml/values.ts';
import { optionsOf, shapeAt, wordsOf } from '../config/schema.ts';
import type { Shape } from '../config/shape.ts';
import { maskValue } from '../secrets/mask.ts';
import { ON_OR_OFF, RETIRED_POLICIES, SETTINGS, type Setting, type SettingOption } from '../settings.ts';
import { fieldAt } from '../subjects/fields.ts';

/** The few values that a key can have. Undefined when it takes others too, which are typed in. */
function closedOptions(path: string[], shape: Shape): SettingOption[] | undefined {
  const kinds = optionsOf(shape).filter(({ type }) => type !== 'table');
  if (!kinds.every((kind) => kind.type === 'boolean' || (kind.type === 'string' && kind.values))) return undefined;
  const words = wordsOf(shape).filter((word) => path.join() !== 'approval_policy' || !RETIRED_POLICIES.has(word));
  const switches = kinds.some(({ type }) => type === 'boolean') ? ON_OR_OFF : [];
  return kinds.length > 0 ? [...words.map((word) => ({ value: word, label: word })), ...switches] : undefined;
}

export type PlacedSetting = Setting & { path: string[]; shape: Shape };

/** Any key as a setting: in its own words if it is listed, and else by its shape. */
export function settingAt(path: string[]): PlacedSetting {
  const shape = shapeAt(path) ?? { type: 'any' };
  const key = formatKey(path);
  const listed = SETTINGS.find((setting) => setting.key === key);
  if (listed) {
    // The list has words only for the values that every release takes.
    const newer = wordsOf(shape).filter((word) => !listed.options?.some(({ value }) => value === word));
    return {
      ...listed,
      path,
      shape,
      options: listed.options?.concat(newer.map((value) => ({ value, label: value, isRecent: true }))),
    };
  }
  const { unset } = fieldAt(path);
  const usual = typeof unset === 'boolean' ? (unset ? 'on' : 'off') : unset?.toString();
  return { key, path, shape, label: key, unset: usual, options: closedOptions(path, shape) };
}

/** A value in a few words, masked. */
export function describeValue(setting: PlacedSetting, value: TomlValue | undefined): string {
  if (value === undefined) return setting.unset ? `default: ${setting.unset}` : 'not set';
  const word = (item: TomlValue): string => (typeof item === 'string' ? item : formatValue(item));
  const label = setting.options?.find((option) => option.value === value)?.label;
  return label ?? ([maskValue(setting.path, value)].flat().map(word).join(', ') || 'none');
}
