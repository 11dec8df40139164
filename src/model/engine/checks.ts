import { formatKey } from '../../toml/keys.ts';
import { isTable, type KeyPath } from '../../toml/values.ts';
import type { Catalog } from '../core/catalog.ts';
import { BAD_VALUES, MISSING_KEYS } from '../core/checks/bad-values.ts';
import { type Check, type CheckInput, type ConfigEntry, findingOf } from '../core/checks/check.ts';
import type { Finding } from '../core/checks/finding.ts';
import { MISPLACED_KEY, RENAMED_KEYS, UNKNOWN_KEYS } from '../core/checks/unknown-keys.ts';
import { isProjectFile, profileAt } from '../core/config/files.ts';
import { resolve, resolveUpTo } from '../core/config/resolve.ts';
import { type ConfigFile, fileExists, ownFiles, type Setup } from '../core/config/setup.ts';
import { factsAt } from '../core/keys/facts.ts';
import { LEGACY_PROFILES_KEY } from '../core/keys/profiles.ts';
import { PROJECTS_KEY } from '../core/keys/trust.ts';
import { type Host, launchCommand } from '../core/machine.ts';
import { walkConfig } from '../core/schema.ts';
import { maskMentions } from '../core/secrets/mask.ts';
import { effectsOf, listEffects } from './effects.ts';
import { FILE_CHECKS } from './file-checks.ts';
import { SUBJECTS } from './subjects.ts';

const SCHEMA_CHECKS: readonly Check[] = [MISPLACED_KEY, RENAMED_KEYS, BAD_VALUES, UNKNOWN_KEYS, MISSING_KEYS];

/** Every check. Checks that have the same `stage` run in this order. */
const CHECKS: Check[] = [...SCHEMA_CHECKS, ...FILE_CHECKS, ...SUBJECTS.flatMap(({ checks = [] }) => checks)];

const inStage = (wanted: Check['stage']): Check[] => CHECKS.filter(({ stage }) => stage === wanted);

const WRITE_CHECKS: readonly Check[] = [...inStage('early'), ...inStage(undefined), ...inStage('late')];

export const ALL_CHECKS: readonly Check[] = [...WRITE_CHECKS, ...inStage('doctor')];

/** Prefixes a fatal finding with "Codex will not start". Faults in an untrusted project's config become warnings. */
function inContext({ setup, here }: CheckInput, finding: Finding): Finding {
  const { impact, message, file, isSentence } = finding;
  const stopping = (launch: string): string => `${launch} will not start${isSentence ? '.' : ':'} ${message}`;
  if (here.layers.some((layer) => layer.skipped && layer.file.path === file) && impact !== 'advice') {
    const onceTrusted = impact === 'fatal' ? stopping('Once the project is trusted, Codex') : message;
    return { ...finding, impact: 'ignored', message: onceTrusted };
  }
  // `legacy-profile` and `broken-rules` get no prefix, as they already say what fails: one profile, or `codex exec`.
  if (impact !== 'fatal' || ['legacy-profile', 'broken-rules'].includes(finding.id)) return finding;
  const profile = profileAt(setup, file);
  return { ...finding, message: stopping(profile === undefined ? 'Codex' : `\`${launchCommand(profile)}\``) };
}

/** Keeps only the first finding for each key. But every check may also add one `isRisk` finding per key. */
function onePerKey(findings: readonly Finding[]): Finding[] {
  const taken = new Set<string>();
  return findings.filter(({ id, file, path, explains, isRisk }) => {
    const keyOf = (steps: KeyPath): string => `${file} ${formatKey(steps)} ${isRisk ? id : ''}`;
    return !path || (!taken.has(keyOf(path)) && taken.add(keyOf(path)).add(keyOf(explains ?? path)));
  });
}

/** The values to check in a file. Skips old `[profiles]`, valid trust entries, and keys that a project may not set. */
function entriesOf(setup: Setup, file: ConfigFile): ConfigEntry[] {
  const isProject = isProjectFile(setup, file.path);
  const { [LEGACY_PROFILES_KEY]: _, ...settings } = file.doc.data;
  const entries: ConfigEntry[] = [];
  walkConfig(settings, (path, value, shape) => {
    if (isProject && factsAt(path).barred) return;
    const isValid = path.length === 2 ? isTable(value) : path.length > 2 && value === 'trusted';
    if (!(path[0] === PROJECTS_KEY && shape && isValid)) entries.push({ file, path, value, shape });
  });
  return entries;
}

function checkInputOf(setup: Setup, catalog: Catalog, host: Host): CheckInput {
  const files = ownFiles(setup).filter(fileExists);
  const views = files.map((file) => ({ file, given: resolveUpTo(setup, file.path) }));
  const here = resolve(setup);
  const loadsProject = here.layers.some(({ kind, skipped }) => kind === 'project' && !skipped);
  const profilesHere = loadsProject ? [...setup.overlays.keys()].map((profile) => resolve(setup, profile)) : [];
  const resolutions = [...views.map(({ given }) => given), ...profilesHere];
  const entries = files.flatMap((file) => entriesOf(setup, file));
  return { setup, views, entries, here, resolutions, catalog, host, effectsOf, listEffects };
}

export function runChecks(setup: Setup, catalog: Catalog, host: Host, checks = WRITE_CHECKS): Finding[] {
  const input = checkInputOf(setup, catalog, host);
  const findings = checks.flatMap((check) =>
    (check.find?.(input) ?? []).map((found) => (found.id === undefined ? findingOf(check, found) : found)),
  );
  return onePerKey(findings).map((found) => {
    const finding = inContext(input, found);
    // Mask the key's name in the message and remedy, since the user may have pasted a secret as a key.
    const mask = (text: string): string => text && maskMentions(finding.path ?? [], text);
    return { ...finding, message: mask(finding.message), remedy: mask(finding.remedy) };
  });
}
