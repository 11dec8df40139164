import { type Catalog, describeModel, SNAPSHOT_CATALOG } from '../model/core/catalog.ts';
import type { Message } from '../model/core/checks/finding.ts';
import { describeApproval } from '../model/core/config/approval.ts';
import type { Layer, Origin } from '../model/core/config/layers.ts';
import type { Resolution } from '../model/core/config/resolve.ts';
import { fileExists, partsOf, placeOf } from '../model/core/config/setup.ts';
import type { Place } from '../model/core/failure.ts';
import type { Detail } from '../model/core/forms/question.ts';
import { SANDBOX_MODE } from '../model/core/keys/access.ts';
import { factsAt } from '../model/core/keys/facts.ts';
import { FEATURES_KEY } from '../model/core/keys/features.ts';
import { DEFAULT_PROVIDER } from '../model/core/keys/providers.ts';
import { PROJECTS_KEY } from '../model/core/keys/trust.ts';
import { launchCommand, type Machine, shortPath, shortPlace } from '../model/core/machine.ts';
import { nearestMode } from '../model/core/sandbox/policy.ts';
import { keysAt, shapeAt } from '../model/core/schema.ts';
import { counted, didYouMean } from '../model/core/words.ts';
import {
  type ExplainedHook,
  type ExplainedSetting,
  explainHooks,
  explainSettings,
  fatalSettings,
  type RequiredSetting,
  requiredSettings,
} from '../model/engine/explain.ts';
import { describePolicy, policyRows } from '../model/subjects/access/index.ts';
import { HOOK_STATES } from '../model/subjects/hooks/index.ts';
import { customCatalogModels } from '../model/subjects/models/index.ts';
import { policyFaults } from '../model/subjects/policy/index.ts';
import { selectedProvider } from '../model/subjects/providers/index.ts';
import { describeRules, ruleRows } from '../model/subjects/rules/index.ts';
import { formatKey } from '../toml/keys.ts';
import { isTable, type KeyPath, namesAt, startsWith, TomlDate, type TomlValue, valueAt } from '../toml/values.ts';
import { bad, bold, dim, good, indented, type Line, type Span, section, table, warn } from './line.ts';

const MAX_NAMED_RULES = 8;

function describeSystem({ access, trust, setup }: Resolution): string {
  const at = (place: Place): string => shortPlace(setup.machine, place);
  const [winner, ...losers] = access.selections;
  if (access.cappedBy) return `${access.name}, as ${at(access.cappedBy)} requires`;
  if (!winner) return `Codex's default for a project that is ${trust?.level ?? 'not trusted yet'}`;
  const system = winner.key === SANDBOX_MODE ? `the older ${SANDBOX_MODE}` : 'permission profile';
  const rival = losers.find(({ key }) => key !== winner.key);
  const state = access.unresolved ? ', which is not properly defined: Codex will not start' : '';
  return `${system} "${access.name}" (${at(winner)})${state}${rival ? `; it wins over ${rival.key} (${at(rival)})` : ''}`;
}

/** Summarises a resolved config in plain words: the model, when Codex asks, and what commands can access. */
export function outcomeLines(resolution: Resolution, catalog = SNAPSHOT_CATALOG): Line[] {
  const { access, approval, model, effort, setup } = resolution;
  const required = approval.cappedBy ? `, as ${shortPlace(setup.machine, approval.cappedBy)} requires` : '';
  const provider = selectedProvider(resolution.effective);
  const from = provider === DEFAULT_PROVIDER ? '' : `, from the provider ${provider}`;
  const automatic = approval.automatic ? '; a model answers in your place' : '';
  const rows: Detail[] = [
    ['Model', describeModel(customCatalogModels(resolution) ?? catalog.models, model, effort) + from],
    ['Asks', describeApproval(approval.policy) + required + automatic],
    ...policyRows(resolution),
    ...ruleRows(resolution, MAX_NAMED_RULES),
    ['Access', (access.sandboxed ? '' : 'no sandbox: ') + describeSystem(resolution)],
  ];
  if (access.sandboxed && setup.project.cwd !== setup.project.root) {
    rows.push(['Note', '"this project" is the folder that Codex starts in, not the whole repository']);
  }
  if (access.sandboxed && nearestMode(access) !== 'read-only' && setup.project.cwd === setup.machine.home) {
    rows.push(['Note', '"this project" is your whole home folder here, shell start-up files included']);
  }
  return table(rows.map(([label, text]) => [dim(label), text]));
}

/** Formats a value for display without the real TOML writer, which takes longer to load than `explain` takes to run. */
function showValue(value: TomlValue): string {
  if (Array.isArray(value)) return `[${value.map(showValue).join(', ')}]`;
  if (value instanceof TomlDate) return value.text;
  if (!isTable(value)) return typeof value === 'string' ? JSON.stringify(value) : String(value);
  const pairs = Object.entries(value).map(([key, inner]) => `${formatKey([key])} = ${showValue(inner)}`);
  return pairs.length > 0 ? `{ ${pairs.join(', ')} }` : '{}';
}

function layerRows({ kind, file, skipped, dropped }: Layer, machine: Machine): Span[][] {
  const { path, fault } = file;
  if (skipped) return [[dim(kind), shortPath(machine, path), warn(`skipped: ${skipped}`)]];
  if (fault)
    return [[dim(kind), shortPlace(machine, { file: path, line: fault.line }), bad(`broken: ${fault.message}`)]];
  const barred = (key: KeyPath): Span => warn(`${formatKey(key)} dropped: barred from project files`);
  return [
    [dim(kind), shortPath(machine, path)],
    ...dropped.map((key) => ['', shortPlace(machine, placeOf(file, key)), barred(key)]),
  ];
}

function layerLines({ layers, setup }: Resolution): Line[] {
  const { machine, requirements } = setup;
  const rows = layers.flatMap((layer) => layerRows(layer, machine));
  for (const { path, fault } of partsOf(requirements).filter(fileExists)) {
    rows.push([dim('caps'), shortPath(machine, path), ...(fault ? [bad(`broken: ${fault.message}`)] : [])]);
  }
  return [bold('Layers, lowest first'), ...indented(rows.length > 0 ? table(rows) : [dim('No config file yet.')])];
}

const byLine = (a: { line?: number }, b: { line?: number }): number => (a.line ?? 0) - (b.line ?? 0);

function numberedSetting({ key, value, line }: ExplainedSetting | RequiredSetting): Line {
  return [dim(`${line}`.padStart(5)), `  ${formatKey(key)} = ${showValue(value)}`];
}

const nameOrigin = (origin: Origin, machine: Machine): string => `${shortPlace(machine, origin)} (${origin.layer})`;

function notesOn({ overrides, ignored }: ExplainedSetting, machine: Machine): Line[] {
  const beaten = overrides.map((other) => dim(`overrides ${showValue(other.value)} at ${nameOrigin(other, machine)}`));
  return ignored ? [...beaten, warn(`no effect: ${ignored}`)] : beaten;
}

/** Lists the settings under the name of their file, so that each row needs only a line number and a value. */
function settingLines(settings: readonly ExplainedSetting[], { layers, setup }: Resolution): Line[] {
  const withNotes = (setting: ExplainedSetting): Line[] => [
    numberedSetting(setting),
    ...indented(notesOn(setting, setup.machine), ' '.repeat(9)),
  ];
  return layers.flatMap(({ kind, file }) => {
    const own = settings.filter((setting) => setting.file === file.path).sort(byLine);
    return section([bold(`From ${shortPath(setup.machine, file.path)}`), dim(` (${kind})`)], own.flatMap(withNotes));
  });
}

/** Lists the settings that an administrator requires, each under the policy file that sets it. */
export function requiredLines(settings: readonly RequiredSetting[], { setup: { requirements } }: Resolution): Line[] {
  const placed = settings.map((setting) => ({ ...setting, ...placeOf(requirements, setting.key) })).sort(byLine);
  return partsOf(requirements).flatMap(({ path }) => {
    const own = placed.filter(({ file }) => file === path);
    return section([bold(`From ${path}`), dim(' (it outranks every layer)')], own.map(numberedSetting));
  });
}

function hookLines(hooks: readonly ExplainedHook[], machine: Machine): Line[] {
  const rows = hooks.flatMap(({ event, matcher, command = 'no command', state, ...place }): Line[] => {
    const tone = state === 'trusted' || state === 'managed' ? good : warn;
    const status = ['  ', tone(HOOK_STATES[state]), dim(` · ${shortPlace(machine, place)}`)];
    return [`${[event, matcher].filter(Boolean).join(' ')}: ${command}`, status];
  });
  return section(bold('Hooks'), indented(rows));
}

/** Shows the value of a key or table, and where it is set. Also lists the files in which Codex ignores the key. */
export function keyLines(path: string[], settings: readonly ExplainedSetting[], { layers, setup }: Resolution): Line[] {
  const unread = layers.flatMap(({ file, skipped, dropped }) => {
    const place = placeOf(file, path);
    const reason = skipped ?? (dropped.some((key) => startsWith(path, key)) && 'the key is barred from project files');
    if (!reason || place.line === undefined) return [];
    return indented([warn(`not read from ${shortPlace(setup.machine, place)}: ${reason}`)]);
  });
  const found = settings.flatMap((setting): Line[] => [
    bold(`${formatKey(setting.key)} = ${showValue(setting.value)}`),
    ...indented([`from ${nameOrigin(setting, setup.machine)}`, ...notesOn(setting, setup.machine)]),
  ]);
  const unset = `${formatKey(path)} is not set${shapeAt(path) ? ', so Codex uses its default' : ''}.`;
  const { description } = factsAt(path);
  return [...(description ? [dim(description)] : []), ...(found.length > 0 ? found : [unset]), ...unread];
}

/** The report of `explain` with no key. Trust entries for other folders can be many, so only their count is shown. */
export function overviewLines(resolution: Resolution, catalog: Catalog): Line[] {
  const { merged, trust, profile, setup } = resolution;
  const own = Object.keys(merged).flatMap((key) =>
    key === PROJECTS_KEY ? [] : explainSettings(resolution, [key], catalog),
  );
  const settings = trust ? [...own, ...explainSettings(resolution, [PROJECTS_KEY, trust.key], catalog)] : own;
  const others = namesAt(merged, [PROJECTS_KEY]).length - (trust ? 1 : 0);
  const entries = counted(others, 'trust entry', 'trust entries');
  return [
    bold(`\`${launchCommand(profile)}\` in ${shortPath(setup.machine, setup.machine.cwd)}`),
    ...indented(outcomeLines(resolution, catalog)),
    '',
    ...layerLines(resolution),
    ...hookLines(explainHooks(resolution), setup.machine),
    ...settingLines(settings, resolution),
    ...requiredLines(requiredSettings(resolution), resolution),
    ...(others > 0 ? ['', dim(`And ${entries} for other folders: \`codex-setup trust --list\`.`)] : []),
  ];
}

export function explanationJson(resolution: Resolution, settings: ExplainedSetting[]): object {
  const { layers, access, approval, model, effort, trust, profile, setup } = resolution;
  return {
    cwd: setup.machine.cwd,
    profile: profile ?? null,
    trust: trust?.level ?? null,
    model: model ?? null,
    effort: effort ?? null,
    layers: layers.map(({ kind, file, skipped, dropped }) => ({
      layer: kind,
      file: file.path,
      loaded: !skipped && !file.fault,
      skipped,
      dropped,
      fault: file.fault,
    })),
    access: {
      ...access,
      mode: nearestMode(access),
      approval: approval.policy,
      summary: describePolicy(access, setup.machine),
    },
    rules: describeRules(resolution, MAX_NAMED_RULES),
    provider: selectedProvider(resolution.effective),
    reviewer: approval.automatic ? 'auto_review' : 'user',
    required: requiredSettings(resolution),
    hooks: explainHooks(resolution),
    settings,
  };
}

/** The faults that stop Codex from starting: broken files, bad values, and conflicts with an administrator's policy. */
export function startErrors(resolution: Resolution): Message[] {
  const { layers, setup } = resolution;
  const errors: Message[] = [];
  const add = (message: string, remedy: string, { file, line }: Place): void => {
    errors.push({ severity: 'error', message, remedy, place: { file, line } });
  };
  for (const { path, fault } of [...layers.flatMap(({ file, skipped }) => (skipped ? [] : file)), setup.requirements]) {
    const lead = fault?.isOurLimit ? '' : 'Codex will not start. ';
    if (fault) add(lead + fault.message, fault.remedy, { file: path, line: fault.line });
  }
  for (const { key, ...place } of fatalSettings(resolution))
    add(`Codex will not start with this value of ${formatKey(key)}.`, '`codex-setup doctor` says why.', place);
  if (!fileExists(setup.requirements)) return errors;
  for (const fault of policyFaults(resolution))
    if (fault.impact === 'fatal') add(`Codex will not start: ${fault.message}`, fault.remedy, fault);
  return errors;
}

export function unknownKeyWarning({ merged }: Resolution, path: string[], { features }: Catalog): Message[] {
  const isFlag = path[0] === FEATURES_KEY && features.some(({ name }) => name === path[1]);
  if (isFlag || shapeAt(path) || valueAt(merged, path) !== undefined) return [];
  const remedy = didYouMean(String(path.at(-1)), keysAt(path.slice(0, -1))).trim();
  return [{ severity: 'warning', message: `${formatKey(path)} is not a key that Codex is known to read.`, remedy }];
}
