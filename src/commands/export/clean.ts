import { readableProjects } from '../../model/bundle/access.ts';
import { type Bundle, heldBackName } from '../../model/bundle/collect.ts';
import { filesNamedBy, pathsLeadingOut } from '../../model/bundle/named.ts';
import { editSettings, omissionsFor, secretOmissions, withoutOmissions } from '../../model/bundle/settings.ts';
import { setOrRemove } from '../../model/core/config/change.ts';
import type { Omission } from '../../model/core/config/codex-state.ts';
import { type ConfigFile, configFile } from '../../model/core/config/setup.ts';
import { HOOKS_KEY } from '../../model/core/keys/hooks.ts';
import { MCP_SERVERS } from '../../model/core/keys/mcp.ts';
import { MODEL_PROVIDER, MODEL_PROVIDERS } from '../../model/core/keys/providers.ts';
import type { Machine } from '../../model/core/machine.ts';
import { maskKey, secretsIn } from '../../model/core/secrets/mask.ts';
import { standInEdits, standInsFor } from '../../model/core/secrets/stand-ins.ts';
import { type ExportForm, machineStateIn } from '../../model/engine/machine-state.ts';
import { hookName, hooksIn } from '../../model/subjects/hooks/index.ts';
import { maskComments } from '../../report/mask.ts';
import { host } from '../../system/host.ts';
import { formatKey } from '../../toml/keys.ts';
import { allComments } from '../../toml/scan.ts';
import { type KeyPath, startsWith, stringAt, type TomlTable, valueAt } from '../../toml/values.ts';

export const FIX_FIRST = 'Run `codex-setup doctor --fix`, then export again.';

export function knownSecrets(data: TomlTable): string[] {
  return [...secretsIn(data).map(({ text }) => text), ...standInsFor(data).map(({ secret }) => secret)];
}

/**
 * Strips machine-specific state and secrets from a config, a role or `hooks.json`, and lists what was removed.
 * Where Codex can read a secret from an environment variable, the variable's name replaces the secret.
 */
export function portableSettings(file: ConfigFile, form?: ExportForm) {
  const state = machineStateIn(file.doc.data, form);
  const settings = withoutOmissions(file, state);
  const { data, text } = settings.doc;
  // Mask comments first, since a secret in a comment is recognised by the key beside it, which may be removed below.
  const masked = maskComments(text, knownSecrets(data));
  const possible = standInsFor(data);
  const edits = possible.flatMap((standIn) => standInEdits(data, standIn));
  const named = editSettings(masked === text ? settings : configFile(file.path, masked), edits);
  const secrets = secretOmissions(named.doc.data);
  const portable = withoutOmissions(named, secrets);
  const originals = new Set(allComments(text));
  return {
    portable,
    omissions: [...state, ...secrets],
    standIns: possible.filter(({ namedAt }) => !secrets.some(({ path }) => startsWith(namedAt, path))),
    maskedComments: allComments(portable.doc.text).filter((comment) => !originals.has(comment)).length,
  };
}

export const needs = (file: string): string => `needs ${file}, which is left out`;

/** The files that the export has left out so far, by path. */
export type Lost = Bundle['leftBehind'];

/**
 * Prepares a config, a role or `hooks.json` for `export --all`, or returns the reason why it cannot be exported. A
 * setting is removed if it needs something that the export leaves out. `lost` lists the files left out so far, and
 * `inherited` lists the settings removed from `config.toml`.
 */
export function cleanSettings(machine: Machine, name: string, file: ConfigFile, lost: Lost, inherited: Omission[]) {
  // A relative path that leads outside Codex's home would break on another machine, so make it absolute.
  const absolute = pathsLeadingOut(file, machine).map(({ path, relativeAt }) => setOrRemove(relativeAt, path));
  const projects = readableProjects(file.doc.data, machine, host);
  const cleaned = portableSettings(withoutOmissions(editSettings(file, absolute), projects), 'bundle');
  const { path, text = '', doc } = cleaned.portable;
  const { data } = doc;
  const gone = [...inherited, ...cleaned.omissions].map((omission) => omission.path).filter((key) => key.length === 2);
  const isGone = (...key: KeyPath): boolean => gone.some((other) => startsWith(key, other));
  const unfit = [
    ...filesNamedBy(path, text, machine).flatMap((named) => {
      const missing = lost.get(named.path);
      return missing && named.neededAt ? { path: named.neededAt, reason: needs(missing.file) } : [];
    }),
    ...hooksIn(data).flatMap(({ path: key, handler: { server } }) =>
      isGone(MCP_SERVERS, String(server)) ? { path: key, reason: needs(`the server ${server}`) } : [],
    ),
    ...gone.flatMap((key) =>
      [MCP_SERVERS, MODEL_PROVIDERS].includes(String(key[0])) && valueAt(data, key)
        ? { path: key, reason: needs('its table in config.toml') }
        : [],
    ),
  ];
  // Sort by key and array index. Hooks are later removed last to first, so that their array indexes stay valid.
  unfit.sort((a, b) => formatKey(a.path).localeCompare(formatKey(b.path), 'en', { numeric: true }));
  const dependent = omissionsFor(data, unfit);
  const all = [...cleaned.omissions, ...projects, ...dependent];
  // Drop a profile or role whose model provider was removed, or its prompts would go to a different provider.
  const losesProvider =
    isGone(MODEL_PROVIDERS, stringAt(data, [MODEL_PROVIDER]) ?? '') ||
    all.some(({ path: [key] }) => key === MODEL_PROVIDER);
  if (losesProvider && name !== 'config.toml') return needs('its provider');
  const isDependent = (key: KeyPath): boolean => dependent.some((omission) => startsWith(key, omission.path));
  const parts = [
    ...all.flatMap(({ path: key, kind }) => (kind === 'secret' && key[0] !== HOOKS_KEY ? formatKey(maskKey(key)) : [])),
    ...hooksIn(data).flatMap((hook) => (isDependent(hook.path) ? hookName(hook) : [])),
  ];
  return {
    text: withoutOmissions(cleaned.portable, dependent).text ?? '',
    omissions: all,
    standIns: cleaned.standIns.filter(({ namedAt }) => !isDependent(namedAt)),
    heldBack: parts.map((what) => heldBackName(machine, name, what)),
  };
}
