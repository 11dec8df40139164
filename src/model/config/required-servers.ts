import { stringAt, stringsAt, type TomlValue, valueAt } from '../../toml/values.ts';

/** A word of a server's identity: the text itself, or `{ match, value }`, or `{ match = "regex", expression }`. */
function matches(rule: TomlValue | undefined, text: string | undefined): boolean {
  if (text === undefined || typeof rule !== 'object') return text !== undefined && rule === text;
  const value = stringAt(rule, ['value']) ?? '';
  const kind = stringAt(rule, ['match']);
  if (kind !== 'regex') return kind === 'prefix' ? text.startsWith(value) : text === value;
  try {
    return new RegExp(`^(?:${stringAt(rule, ['expression'])})$`).test(text);
  } catch {
    return false;
  }
}

/** Whether a server is the one that an administrator's `identity` describes. A bare command allows any arguments. */
export function hasIdentity(server: TomlValue, identity: TomlValue | undefined): boolean {
  const command = valueAt(identity, ['command']);
  if (command === undefined) return matches(valueAt(identity, ['url']), stringAt(server, ['url']));
  if (typeof command === 'string') return command === stringAt(server, ['command']);
  const rules = [valueAt(command, ['args']) ?? []].flat();
  const args = stringsAt(server, ['args']);
  return (
    stringAt(command, ['executable']) === stringAt(server, ['command']) &&
    rules.length === args.length &&
    rules.every((rule, index) => matches(rule, args[index]))
  );
}
