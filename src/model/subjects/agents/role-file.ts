import type { Edit } from '../../../toml/edits.ts';
import type { TomlDocument } from '../../../toml/parse.ts';
import { repairToml } from '../../../toml/repair/repair.ts';
import { stringAt, type TomlTable } from '../../../toml/values.ts';
import { editToml } from '../../../toml/write/editor.ts';
import type { CheckInput, ConfigEntry } from '../../core/checks/check.ts';
import type { Fix } from '../../core/checks/finding.ts';
import { meantValue } from '../../core/checks/meant-value.ts';
import { type Effect, topicOf } from '../../core/config/effect.ts';
import { outsideProjects, resolve } from '../../core/config/resolve.ts';
import { type ConfigFile, withFile } from '../../core/config/setup.ts';
import { realKey } from '../../core/keys/facts.ts';
import { DEVELOPER_INSTRUCTIONS, NICKNAME_CANDIDATES } from '../../core/keys/instructions.ts';
import { overlayPath, type Platform, pathsOn, shortPath } from '../../core/machine.ts';
import { fits, keysAt, walkConfig } from '../../core/schema.ts';
import { nearMissInLetters } from '../../core/words.ts';

/** The keys that a role's file must have, unless an `[agents.NAME]` table declares the role. */
export const REQUIRED_ROLE_KEYS = ['name', 'description', DEVELOPER_INSTRUCTIONS];

export const hasText = (table: TomlTable, key: string): boolean => Boolean(stringAt(table, [key])?.trim());

/** The config settings in a role's file, without the three keys that only describe the role. */
function settingsOf({ name, description, [NICKNAME_CANDIDATES]: nicknames, ...settings }: TomlTable): TomlTable {
  return settings;
}

/** The settings that make Codex ignore a role: any bad value, and any unknown top-level key. */
export function badSettings(role: TomlTable): Omit<ConfigEntry, 'file'>[] {
  const found: Omit<ConfigEntry, 'file'>[] = [];
  walkConfig(settingsOf(role), (path, value, shape) => {
    if (shape ? !fits(shape, value) : path.length === 1) found.push({ path, value, shape });
  });
  return found;
}

/** Guesses from its path and keys whether a TOML file is a role, since it may lie outside Codex's folders. */
export function looksLikeRole(platform: Platform, { path, doc: { data } }: ConfigFile): boolean {
  const { basename, dirname } = pathsOn(platform);
  if (/(^|\.)config\.toml$/.test(basename(path))) return false;
  const isInFolder = basename(dirname(path)) === 'agents' || /[\\/]\.codex[\\/]agents[\\/]/.test(path);
  return isInFolder || Boolean(data[DEVELOPER_INSTRUCTIONS] && (data.name ?? data.description));
}

/** What other tools call `developer_instructions`. */
const PROMPT_KEYS = ['prompt', 'system_prompt', 'instructions'];

/** The edit that renames a role's first misnamed key, such as `prompt`, unless the role has the right key already. */
function renaming(role: TomlTable, needed: readonly string[]): Edit | undefined {
  const known = [...REQUIRED_ROLE_KEYS, NICKNAME_CANDIDATES, ...keysAt([])];
  const meantBy = (key: string): string | undefined => {
    const isUnknown = !known.includes(key);
    if (PROMPT_KEYS.includes(key) && (isUnknown || needed.length > 0)) return DEVELOPER_INSTRUCTIONS;
    return isUnknown ? (nearMissInLetters(key, known) ?? realKey([key])?.join('.')) : undefined;
  };
  for (const key of Object.keys(role)) {
    const meant = meantBy(key) ?? '';
    if (known.includes(meant) && role[meant] === undefined) return { op: 'move', from: [key], to: [meant] };
  }
  return undefined;
}

function retyping(role: TomlTable): Edit[] {
  return badSettings(role).flatMap(({ path, value, shape }): Edit | [] => {
    // Tables and lists are not corrected, since rewriting one would lose its comments.
    const meant = shape && typeof value !== 'object' ? meantValue(path, value, shape) : undefined;
    return meant === undefined ? [] : { op: 'set', path, value: meant };
  });
}

function readable({ text = '', fault, doc }: ConfigFile): TomlDocument | undefined {
  if (!fault) return doc;
  const repair = repairToml(text, { prefer: () => undefined });
  return repair.faults.length > 0 && repair.faults.every(({ repaired }) => repaired) ? repair.doc : undefined;
}

const SANDBOX_EFFECTS = ['no-sandbox', 'read', 'write', 'network'];

/** What a role allows beyond the user's own settings. Codex applies it like a profile, but keeps the session's sandbox. */
function allowedByRole({ setup, effectsOf }: CheckInput, doc: TomlDocument): Effect[] {
  const base = outsideProjects(setup);
  const overlay = { path: overlayPath(setup.machine, 'role'), text: '', doc: { ...doc, data: settingsOf(doc.data) } };
  return effectsOf([[resolve(base), resolve(withFile(base, overlay), 'role')]]).flatMap((effect) =>
    ['instructions', 'others'].includes(topicOf(effect)) || SANDBOX_EFFECTS.includes(effect.kind)
      ? []
      : { ...effect, profile: undefined },
  );
}

/**
 * One fix for every fault in a role's file. No fix is offered if a fault would remain: an unknown key such as `tools`
 * may be meant to restrict the role, so it is never dropped. A role with no name gets `freeName`.
 */
export function repairRole(input: CheckInput, file: ConfigFile, needed: readonly string[], freeName?: string): Fix[] {
  const { setup } = input;
  let doc = setup.texts.get(file.path)?.text === undefined ? undefined : readable(file);
  if (!doc) return [];
  for (let edit = renaming(doc.data, needed); edit; edit = renaming(doc.data, needed)) doc = editToml(doc, [edit]);
  const naming: Edit[] =
    freeName && doc.data.name === undefined ? [{ op: 'set', path: ['name'], value: freeName }] : [];
  doc = editToml(doc, [...retyping(doc.data), ...naming]);
  const { data, text } = doc;
  if (badSettings(data).length > 0 || !needed.every((key) => hasText(data, key))) return [];
  const caveat = `Codex now reads the role in ${shortPath(setup.machine, file.path)}.`;
  return [{ changes: [{ op: 'write', file: file.path, text }], costs: allowedByRole(input, doc), caveat }];
}
