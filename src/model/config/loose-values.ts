import { stringsAt, type TomlValue } from '../../toml/values.ts';

/** The ways in which people write a switch, most of which Codex refuses. */
export const meansOn = (value: TomlValue): boolean => matches(/^(true|yes|on|enabled?|1)$/i, value);
export const meansOff = (value: TomlValue): boolean => matches(/^(false|no|off|disabled?|never|none|0)$/i, value);

const matches = (words: RegExp, value: TomlValue): boolean => typeof value !== 'object' && words.test(String(value));

/** The names in a list, or in one string that was written in place of a list. */
export function namesIn(value: TomlValue | undefined): string[] {
  return typeof value === 'string' ? value.split(/[\s,]+/).filter(Boolean) : stringsAt(value, []);
}
