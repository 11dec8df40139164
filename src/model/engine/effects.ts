import { formatKey } from '../../toml/keys.ts';
import { stringsAt } from '../../toml/values.ts';
import { formatValue } from '../../toml/write/format.ts';
import { previewChanges } from '../core/config/change.ts';
import { changedKeys, type Effect, type EffectWords, judgeKey, loosens } from '../core/config/effect.ts';
import { launchesOf, outsideProjects, type Resolution, type ResolutionPair, resolve } from '../core/config/resolve.ts';
import type { Project, ProjectFolder, Setup } from '../core/config/setup.ts';
import { folderTrust, trustFolder, trustPath } from '../core/config/trust.ts';
import type { FindRelatedProjects } from '../core/forms/answers.ts';
import { factsAt } from '../core/keys/facts.ts';
import { isWithin, shortPath } from '../core/machine.ts';
import { grantAt } from '../core/sandbox/grants.ts';
import { shapeAt } from '../core/schema.ts';
import { maskedText, maskMentions } from '../core/secrets/mask.ts';
import { listOf } from '../core/words.ts';
import { isInStoppedServer } from '../subjects/mcp/index.ts';
import { trustEntryChanges } from '../subjects/trust/index.ts';
import { SUBJECTS } from './subjects.ts';

/** Judges each changed key alone. Skips `combined` keys like `sandbox_mode`, which are judged with related keys. */
function compareKeys(before: Resolution, after: Resolution): Effect[] {
  return changedKeys(before.merged, after.merged, []).flatMap((changed) => {
    const isCombined = factsAt(changed.key).combined && shapeAt(changed.key);
    const isMoot = changed.after === undefined && isInStoppedServer(after.merged, changed.key);
    return isCombined || isMoot ? [] : judgeKey(changed);
  });
}

/** Removes repeated effects. An effect that holds everywhere replaces the same effect for one profile or folder. */
export function distinctEffects(effects: readonly Effect[]): Effect[] {
  const kept = new Map<string, Effect[]>();
  const covers = (wide: Effect, narrow: Effect): boolean =>
    [undefined, narrow.profile].includes(wide.profile) && [undefined, narrow.folder].includes(wide.folder);
  for (const effect of effects) {
    const identity = `${effect.kind} ${formatKey(effect.key)} ${formatValue(effect.after ?? [])}`;
    const twins = kept.get(identity) ?? [];
    if (twins.some((twin) => covers(twin, effect))) continue;
    kept.set(identity, [...twins.filter((twin) => !covers(effect, twin)), effect]);
  }
  return [...kept.values()].flat();
}

/** Lists what Codex may newly do, for each pair of configs before and after a change. The user must accept these. */
export function effectsOf(launches: readonly ResolutionPair[]): Effect[] {
  const resolutions = launches.map(([, after]) => after);
  const comparisons = [...SUBJECTS.flatMap((subject) => subject.comparisons ?? []), compareKeys];
  return distinctEffects(
    launches.flatMap(([before, after]) =>
      comparisons
        .flatMap((compare) => compare(before, after, resolutions))
        .map((effect) => (after.profile === undefined ? effect : { ...effect, profile: after.profile })),
    ),
  );
}

// Simulates starting Codex in a trusted project. If the config selects no sandbox, `network_access` applies only in
// such a project, so a change to that key would otherwise go unnoticed.
function inTrustedProject(setup: Setup): Setup {
  const outside = outsideProjects(setup);
  const path = trustPath(outside.project.cwd);
  return previewChanges(outside, [{ op: 'set', file: setup.user.path, path, value: 'trusted' }]);
}

/** The effects of a change to the user's own files, in whatever folder Codex is started. */
export function effectsAnywhere(before: Setup, after: Setup): Effect[] {
  return effectsOf([outsideProjects, inTrustedProject].flatMap((place) => launchesOf(place(before), place(after))));
}

/** Instructions for the model are cut to this length for display. Commands are not, since their end may matter. */
const MAX_INSTRUCTIONS = 200;

function describeKey({ key, after }: Effect): string {
  return after === undefined ? `${formatKey(key)} is no longer set` : `${formatKey(key)} = ${maskedText(key, after)}`;
}

/** The default wording for each kind of effect, used if no module in `model/subjects` has its own. */
const GENERAL_WORDS: EffectWords = {
  guard: (effect) =>
    describeKey(effect) + (effect.before === undefined ? '' : ` (was ${maskedText(effect.key, effect.before)})`),
  destination: (effect) =>
    describeKey(effect) + (factsAt(effect.key).namesVariable ? ' sends the value of that variable' : ''),
  instructions: (effect) => {
    const text = describeKey(effect);
    if (shapeAt(effect.key)?.type === 'path') return `${text} sends that file to the model`;
    return text.length > MAX_INSTRUCTIONS ? `${text.slice(0, MAX_INSTRUCTIONS)}…` : text;
  },
  unreadable: ({ after }) => stringsAt(after, []).join(' could not be checked: '),
};

/** Describes an effect as a clause for a sentence, with its secrets masked. */
export function describeEffect(effect: Effect): string {
  const { kind, profile, folder } = effect;
  const where = [profile && `with --profile ${profile}`, folder && `in ${folder}`].filter(Boolean).join(', ');
  const tables = [...SUBJECTS.map(({ effectWords }) => effectWords), GENERAL_WORDS];
  const clause = tables.map((words) => words?.[kind]?.(effect)).find(Boolean) ?? describeKey(effect);
  return maskMentions(effect.key, clause) + (where && ` (${where})`);
}

export const listEffects = (effects: readonly Effect[]): string => listOf(effects.map(describeEffect));

function effectsAt(setup: Setup, project: Project): Effect[] {
  if (project.folders.length === 0) return [];
  const here = { ...setup, project, assumeTrust: true };
  const trusted = previewChanges(here, trustEntryChanges(here, project, 'trusted'));
  const using = (folders: ProjectFolder[]): Setup => ({ ...trusted, project: { ...project, folders } });
  // Judge each `.codex` folder without the deeper ones, whose settings could override it and so hide what it allows.
  return effectsOf(
    project.folders.flatMap((_, index) => launchesOf(using([]), using(project.folders.slice(0, index + 1)))),
  );
}

/** Trusting a folder lets Codex write to it. That needs consent if it contains the user's home or Codex's home. */
function homeEffects(setup: Setup, project: Project): Effect[] {
  const { machine, computer } = setup;
  const folder = trustFolder(project);
  const held = [
    { path: machine.home, name: 'your home folder, with its start-up files, SSH keys and other projects' },
    { path: machine.codexHome, name: "Codex's own config and rules" },
  ]
    .map(({ path, name }) => ({ path: computer?.host.realPath(path) ?? path, name }))
    .filter(({ path }) => isWithin(machine.platform, folder, path));
  if (held.length === 0) return [];
  const here = { ...setup, project };
  const { access } = resolve(previewChanges(here, trustEntryChanges(here, project, 'trusted')));
  const sites = { machine, project: folder };
  const after = held.flatMap(({ path, name }) => (grantAt(access, path, sites) === 'write' ? name : []));
  return after.length > 0 ? [{ kind: 'write', key: [], after, folder: shortPath(machine, folder) }] : [];
}

/** Lists what a project's own settings would allow once it is trusted. Effects that widen access are sorted first. */
export function trustEffects(setup: Setup, project: Project, relatives: FindRelatedProjects): Effect[] {
  const { projects, isCutShort } = relatives(project);
  const effects = distinctEffects([
    ...homeEffects(setup, project),
    ...effectsAt(setup, project),
    ...projects.flatMap((other) =>
      effectsAt(setup, other).map((effect) => ({ ...effect, folder: shortPath(setup.machine, other.cwd) })),
    ),
    ...(isCutShort ? [{ kind: 'unsearched', key: [] } as const] : []),
  ]);
  return effects.sort((a, b) => Number(loosens(b)) - Number(loosens(a)));
}

/** Whether the project's root and all of its `.codex` folders are trusted already. */
export function isFullyTrusted({ machine, user }: Setup, project: Project): boolean {
  return [project.root, ...project.folders.map(({ dir }) => dir)].every(
    (dir) => folderTrust(machine.platform, user.doc.data, project, dir)?.level === 'trusted',
  );
}

/** What Codex may newly do once a project is no longer trusted, and its config's restrictions stop applying. */
export function distrustEffects(before: Setup, after: Setup, project: Project): Effect[] {
  const effects = effectsOf(launchesOf({ ...before, project }, { ...after, project }));
  // Omit the two effects that the user expects: the trust change itself, and leaving the `untrusted` approval policy.
  const isSpeltOut = ({ kind, before: was }: Effect): boolean =>
    kind === 'trust' || (kind === 'approval' && was === 'untrusted');
  return effects.filter((effect) => loosens(effect) && !isSpeltOut(effect));
}
