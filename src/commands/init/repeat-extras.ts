import type { KeyChange } from '../../model/config/change.ts';
import { isProjectFile, profileAt } from '../../model/config/files.ts';
import { fileAt, type Setup } from '../../model/config/setup.ts';
import { typedValue } from '../../model/config/typed-value.ts';
import { secretsIn } from '../../model/secrets/mask.ts';
import { type Hook, hooksIn } from '../../model/subjects/hooks/handlers.ts';
import { shellCommand, usersShell } from '../../report/shell.ts';
import { editsBetween } from '../../toml/edits.ts';
import { formatValue } from '../../toml/format.ts';
import { formatKey, keyPart } from '../../toml/keys.ts';
import { isTable, sameValue, type TomlTable, type TomlValue, valueAt } from '../../toml/values.ts';

/** One change as a shell command, or the words for why it has none. */
export type Repeat = { command: string } | { leftOut: string };

/** One file on either side of the save, and the flags that aim a command at it. */
interface SavedTables {
  before: TomlTable;
  after: TomlTable;
  flags: string[];
}

/** Bare where `set` would read it back the same, and as TOML elsewhere. */
function valueWord(path: string[], value: TomlValue): string {
  const isBare = typeof value === 'string' && /^\w/.test(value) && typedValue(path, value) === value;
  return isBare ? value : formatValue(value);
}

/** A new server or provider loads once it has one of these. */
const FIRST_KEYS = ['command', 'url', 'name'];

/** A table is repeated key by key, which keeps each command short. A new one with a secret is left out whole. */
function keyRepeats({ before, after, flags }: SavedTables, path: string[]): Repeat[] {
  const [old, value] = [valueAt(before, path), valueAt(after, path)];
  if (sameValue(old, value)) return [];
  if (isTable(old) && isTable(value) && Object.keys(value).length > 0) {
    const changed = editsBetween(old, value).flatMap((edit) => ('path' in edit ? [keyPart(edit.path)] : []));
    return changed.flatMap((inner) => keyRepeats({ before, after, flags }, [...path, ...inner]));
  }
  const first = old === undefined && isTable(value) && path.length === 2 && FIRST_KEYS.find((name) => name in value);
  if (first && secretsIn(value, path).length === 0)
    return [...new Set([first, ...Object.keys(value)])].flatMap((name) =>
      keyRepeats({ before, after, flags }, [...path, name]),
    );
  const key = formatKey(path);
  if (value !== undefined && secretsIn(value, path).length > 0) return [{ leftOut: `${key}, which holds a secret` }];
  const words = value === undefined ? ['unset', '--yes', key] : ['set', key, valueWord(path, value)];
  return [{ command: shellCommand(['codex-setup', ...words, ...flags]) }];
}

/** `set` would replace every hook of the event on the other machine. `apply` adds to them, but reads only a file. */
function hookRepeats({ before, after, flags }: SavedTables, event: string): Repeat[] {
  const key = formatKey(['hooks', event]);
  const groupOf = (data: TomlTable, { matcher, path }: Hook): TomlValue => ({
    ...(matcher !== undefined && { matcher }),
    hooks: [valueAt(data, path) ?? {}],
  });
  const hooksOf = (data: TomlTable): Hook[] => hooksIn(data).filter((hook) => hook.event === event);
  const old = hooksOf(before).map((hook) => groupOf(before, hook));
  const added = hooksOf(after)
    .map((hook) => groupOf(after, hook))
    .filter((group) => !old.some((known) => sameValue(known, group)));
  const losesOne = hooksOf(before).some(
    ({ matcher, command }) => !hooksOf(after).some((hook) => hook.matcher === matcher && hook.command === command),
  );
  const removal = losesOne ? [{ leftOut: `the removal of a ${event} hook` }] : [];
  if (added.length === 0) return removal;
  if (flags.includes('--project')) return [...removal, { leftOut: `${key}, which comes with the project's file` }];
  if (secretsIn(added, ['hooks', event]).length > 0) return [...removal, { leftOut: `${key}, which holds a secret` }];
  if (usersShell() !== 'posix')
    return [...removal, { leftOut: `${key}, which \`codex-setup apply\` adds from a file` }];
  const write = shellCommand(['printf', '%s', `${key} = ${formatValue(added)}`]);
  const apply = shellCommand(['codex-setup', 'apply', '--yes', ...flags]);
  return [...removal, { command: `hooks=$(mktemp) && ${write} > "$hooks" && ${apply} "$hooks" && rm "$hooks"` }];
}

/** What the home screen's forms changed in the end: a key that is back as it was is not repeated. */
export function repeatExtras(extras: readonly KeyChange[], before: Setup, after: Setup): Repeat[] {
  const touched = extras.flatMap((change) => {
    if (change.op === 'move') return [];
    const isEntry = ['model_providers', 'mcp_servers', 'hooks'].includes(String(change.path[0]));
    return { file: change.file, path: keyPart(change.path).slice(0, isEntry ? 2 : undefined) };
  });
  // A provider has to be defined before it is selected.
  const isSelection = ({ path }: { path: string[] }): number => Number(path[0] === 'model_provider');
  return [...new Map(touched.map((one) => [JSON.stringify(one), one])).values()]
    .toSorted((a, b) => isSelection(a) - isSelection(b))
    .flatMap(({ file, path }) => {
      const profile = profileAt(after, file);
      const flags = profile !== undefined ? ['--profile', profile] : isProjectFile(after, file) ? ['--project'] : [];
      const saved = { before: fileAt(before, file).doc.data, after: fileAt(after, file).doc.data, flags };
      return path[0] === 'hooks' ? hookRepeats(saved, path[1] ?? '') : keyRepeats(saved, path);
    });
}
