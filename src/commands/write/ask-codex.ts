import type { Message } from '../../model/core/checks/finding.ts';
import { onceTrusted } from '../../model/core/config/access.ts';
import { findFileKind, isConfigKind, isProjectFile } from '../../model/core/config/files.ts';
import { mergeTables } from '../../model/core/config/layers.ts';
import { launchesOf, outsideProjects, type Resolution, resolveUpTo } from '../../model/core/config/resolve.ts';
import { configFile, fileAt, hasProjectFile, placeOf } from '../../model/core/config/setup.ts';
import { withoutTrust } from '../../model/core/config/trust.ts';
import { DEFAULT_PERMISSIONS } from '../../model/core/keys/access.ts';
import { KEYMAP_KEY } from '../../model/core/keys/display.ts';
import { MODEL_KEY, MODEL_REASONING_EFFORT } from '../../model/core/keys/models.ts';
import { MODEL_PROVIDER, MODEL_PROVIDERS } from '../../model/core/keys/providers.ts';
import { BUILT_IN_PROFILES } from '../../model/core/sandbox/policy.ts';
import { allowedWords, fits, shapeAt } from '../../model/core/schema.ts';
import { type CodexOpinion, distinctRejections, type Rejection, rejectionError } from '../../model/core/verdict.ts';
import { describeStart, type StartPart, type StartResult, sandboxStarts } from '../../model/engine/start-faults.ts';
import { accessValuesOf, isAccessKey, reliesOnStartUp } from '../../model/subjects/access/index.ts';
import { isProfileName } from '../../model/subjects/profiles/index.ts';
import { aloneInConfig, checkLoads, type Launch } from '../../system/codex/loads.ts';
import { askCodex, type Codex, mapConcurrently, waitLongerForCodex } from '../../system/codex/run.ts';
import { emptySetup } from '../../system/load.ts';
import { editsBetween } from '../../toml/edits.ts';
import { namesOf } from '../../toml/keys.ts';
import {
  type Leaf,
  leavesOf,
  sameValue,
  stringAt,
  type TomlTable,
  type TomlValue,
  valueAt,
} from '../../toml/values.ts';
import { formatDocument } from '../../toml/write/format.ts';
import type { Plan } from '../../writers/plan.ts';

const OLDER_FAULT = 'Codex stops at a fault that was there before';

/**
 * Asks the installed Codex whether it can load the planned files and start. If the plan trusts other projects,
 * `elsewhere` holds the same plan as seen from each of them. With `mustPass`, the result's `doubt` field says why Codex
 * could not check a new value, if that happened.
 */
export async function codexOpinion(plan: Plan, elsewhere: readonly Plan[], mustPass: boolean): Promise<CodexOpinion> {
  const values = mustPass ? newValues(plan) : [];
  const needsAnswer = !values.every(isKnownGood);
  if (needsAnswer) waitLongerForCodex();
  const withConfig = elsewhere.filter(({ after }) => hasProjectFile(after.project));
  const [here, others, started] = await Promise.all([
    opinionOn(plan, launchesFor(plan)),
    mapConcurrently(withConfig, (other) => opinionOn(other, [{ inProject: true }])),
    startCodexWith(plan),
  ]);
  const loaded = others.find(({ introduced }) => introduced.length > 0) ?? here;
  if (loaded.introduced.length > 0) return loaded;
  // Codex reports only its first error, so an older fault can hide a bad new value. Try each new value alone.
  const { verdict } = loaded;
  const alone = await judgeAlone(plan, verdict.state === 'rejects' ? values : []);
  const doubt = verdict.state === 'failed' ? verdict.reason : (alone.doubt ?? started.doubt);
  return {
    verdict: verdict.state === 'loads' && started.sandboxStarts ? { ...verdict, sandbox: 'starts' } : verdict,
    introduced: [...started.introduced, ...alone.introduced],
    existing: [...loaded.existing, ...started.existing].slice(0, 1),
    doubt: needsAnswer ? doubt : undefined,
  };
}

/** The ways to start Codex that the plan can affect: with no profile, with a profile, or inside the project. */
function launchesFor({ before, after, updates }: Plan): Launch[] {
  const settingsChanged = !sameValue(withoutTrust(before.user.doc.data), withoutTrust(after.user.doc.data));
  const userChanged = before.user !== after.user;
  const profiles = [...after.overlays]
    .filter(([name, file]) => isProfileName(name) && (file !== before.overlays.get(name) || settingsChanged))
    .map(([profile]) => ({ profile }));
  const inProject =
    hasProjectFile(after.project) && (userChanged || updates.some(({ path }) => isProjectFile(after, path)));
  return [...(userChanged || profiles.length === 0 ? [{}] : []), ...profiles, ...(inProject ? [{ inProject }] : [])];
}

async function opinionOn(plan: Plan, launches: Launch[]): Promise<CodexOpinion> {
  const verdict = await checkLoads(plan.after, launches);
  if (verdict.state !== 'rejects') return { verdict, introduced: [], existing: [] };
  const earlier = await checkLoads(plan.before, launches);
  const old = earlier.state === 'rejects' ? earlier.rejections : [];
  // Codex reports only its first error, so a new message may be an old fault that the plan has uncovered.
  const written = newValues(plan).flatMap(({ path, value }) => leavesOf(value, path));
  const blamesNewValue = ({ key }: Rejection): boolean => written.some(({ path }) => path.join('.') === key);
  const isOld = (one: Rejection): boolean =>
    old.some(({ message, profile }) => message === one.message || (profile === one.profile && !blamesNewValue(one)));
  const errors = (rejections: Rejection[]): Message[] => distinctRejections(rejections).map(rejectionError);
  const remedy = 'That was so before this change. `codex-setup doctor --fix` can help.';
  return {
    verdict,
    introduced: errors(verdict.rejections.filter((rejection) => !isOld(rejection))),
    existing: errors(verdict.rejections.filter(isOld)).map((error) => ({ ...error, remedy })),
  };
}

/** Test at most this many new values one by one, since each test starts Codex. */
const MAX_VALUES = 40;

type NewValue = Leaf & { file: string };

/** The settings that a plan adds or changes. Trust entries are left out, since codex-setup builds those itself. */
function newValues({ before, after, updates }: Plan): NewValue[] {
  return updates.flatMap(({ path: file }) => {
    if (!isConfigKind(findFileKind(after, file))) return [];
    const [was = {}, is = {}] = [before, after].map((setup) => withoutTrust(fileAt(setup, file).doc.data));
    return editsBetween(was, is).flatMap((edit) =>
      edit.op === 'set' ? { file, path: namesOf(edit.path), value: edit.value } : [],
    );
  });
}

/** Whether a value is known to be valid without asking Codex, such as a boolean, an enum value or a model's name. */
function isKnownGood({ path, value: whole }: NewValue): boolean {
  return leavesOf(whole, path).every(({ path: key, value }) => {
    if (typeof value === 'object') return false;
    if (key.join() === DEFAULT_PERMISSIONS) return BUILT_IN_PROFILES.includes(String(value));
    if (key.join() === MODEL_KEY || key.join() === MODEL_REASONING_EFFORT) return true;
    const shape = shapeAt(key);
    if (!shape || !fits(shape, value)) return false;
    return typeof value === 'boolean' || allowedWords(shape).includes(String(value));
  });
}

/** Makes Codex load each new value alone in an empty config, so that an unrelated error cannot hide a bad value. */
async function judgeAlone(plan: Plan, all: NewValue[]): Promise<Pick<CodexOpinion, 'introduced' | 'doubt'>> {
  // Skip the sandbox's settings, because `startCodexWith` already tests those on their own.
  const values = all.filter(({ path }) => !isAccessKey(path));
  if (values.length === 0) return { introduced: [] };
  const empty = emptySetup(plan.after.machine);
  const load = (config: TomlTable) =>
    checkLoads({ ...empty, user: configFile(empty.user.path, formatDocument(config)) }, [{}]);
  const tried = await mapConcurrently(values.slice(0, MAX_VALUES), async (value) => ({
    ...value,
    verdict: await load(aloneWithNeeds(plan, value)),
  }));
  const passed = tried.filter(({ verdict }) => verdict.state === 'loads');
  if (passed.length === values.length) return { introduced: [] };

  // If Codex rejects even an empty config, the new values are not to blame.
  if ((await load({})).state !== 'loads') return { introduced: [], doubt: OLDER_FAULT };
  const introduced = tried.flatMap(({ file, path, verdict }): Message | [] => {
    const [rejection] = verdict.state === 'rejects' ? verdict.rejections : [];
    // A "missing field" error only means that the key was tested without the rest of its table.
    if (!rejection || /missing field|invalid transport/.test(rejection.message)) return [];
    return { ...rejectionError(rejection), place: placeOf(fileAt(plan.after, file), path) };
  });
  return { introduced, doubt: OLDER_FAULT };
}

/** A config that holds only the new value, plus the provider's definition if the value selects a provider. */
function aloneWithNeeds({ after }: Plan, { file, path }: NewValue): TomlTable {
  // Read the merged config, where relative paths are already absolute and so work from a temp folder.
  const { merged } = resolveUpTo(after, file);
  const value = valueAt(merged, path) ?? {};
  const provider = [MODEL_PROVIDERS, stringAt(merged, [MODEL_PROVIDER]) ?? ''];
  const definition = path.join() === MODEL_PROVIDER ? valueAt(merged, provider) : undefined;
  return mergeTables(definition ? aloneInConfig(provider, definition) : {}, aloneInConfig(path, value));
}

const SETTINGS_OF: [StartPart, (launch: Resolution) => TomlValue | undefined][] = [
  ['sandbox', accessValuesOf],
  ['caches', (launch) => reliesOnStartUp(onceTrusted(launch))],
  ['keymap', ({ merged }) => valueAt(merged, KEYMAP_KEY)],
];

const NEEDS_TERMINAL = 'this Codex reads its key bindings only in a terminal, and will not start if two clash';

/** Tests Codex's sandbox, caches or key bindings if the plan changes them. Loading a config does not test them. */
export async function startCodexWith(plan: Plan): Promise<Omit<CodexOpinion, 'verdict'> & { sandboxStarts: boolean }> {
  const { before, after } = plan;
  // Also try outside any project, because this project's config may override the user's changed settings.
  const launches = [
    ...launchesOf(outsideProjects(before), outsideProjects(after)),
    ...(after.project.folders.length > 0 ? launchesOf(before, after) : []),
  ];
  const parts = SETTINGS_OF.flatMap(([part, settingsOf]) => {
    const changed = launches.filter(([was, is]) => !sameValue(settingsOf(was), settingsOf(is)));
    return changed.length > 0 ? { part, changed } : [];
  });
  const tryAll = async (codex: Codex) => {
    const { tryChange } = await import('../../system/codex/starts.ts');
    return Promise.all(parts.map(({ part, changed }) => tryChange(codex, part, changed)));
  };
  const answer = parts.length > 0 ? await askCodex(tryAll) : [];
  const starts = 'state' in answer ? [] : answer.flat();
  const failure = 'state' in answer && answer.state === 'failed' ? answer.reason : undefined;
  const startError = (start?: StartResult): Message[] =>
    start ? [{ severity: 'error', ...describeStart(start) }] : [];
  const older = starts.find(({ fault, isOld }) => fault && isOld);
  return {
    introduced: startError(starts.find(({ fault, isOld }) => fault && !isOld)),
    existing: startError(older),
    doubt: older ? OLDER_FAULT : starts.some(({ isUnjudged }) => isUnjudged) ? NEEDS_TERMINAL : failure,
    sandboxStarts: sandboxStarts(starts),
  };
}
