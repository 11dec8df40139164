import { entriesAt, type TomlValue } from '../../toml/values.ts';

/** The path in `data` of a key as Codex prints it: joined with dots and never quoted, though a name may hold a dot. */
export function pathNamed(dotted: string, data: TomlValue): string[] | undefined {
  for (const [key, value] of entriesAt(data, [])) {
    const rest = dotted === key ? [] : dotted.startsWith(`${key}.`) && pathNamed(dotted.slice(key.length + 1), value);
    if (rest) return [key, ...rest];
  }
  return undefined;
}
