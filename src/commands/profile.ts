import { policyName } from '../model/core/config/approval.ts';
import { type Change, inFile } from '../model/core/config/change.ts';
import { type Resolution, resolve, resolveAll } from '../model/core/config/resolve.ts';
import { assertParsed, type ConfigFile, fileAt, type Setup } from '../model/core/config/setup.ts';
import { UsageFailure } from '../model/core/failure.ts';
import { launchCommand, overlayPath, shortPath } from '../model/core/machine.ts';
import { maskValue } from '../model/core/secrets/mask.ts';
import { didYouMean, listOf, quotedChoices } from '../model/core/words.ts';
import { answerChanges } from '../model/engine/answers.ts';
import { effectsAnywhere } from '../model/engine/effects.ts';
import { mergeEdits, promoteChanges } from '../model/engine/merge.ts';
import { asCaveat } from '../model/engine/review.ts';
import { addedCosts, describePolicy } from '../model/subjects/access/index.ts';
import {
  checkNoLegacyTable,
  checkProfileName,
  existingOverlay,
  findTemplate,
  isProfileName,
  renameChanges,
  TEMPLATES,
} from '../model/subjects/profiles/index.ts';
import { providerNotes } from '../model/subjects/providers/index.ts';
import { outcomeLines } from '../report/explain.ts';
import { bad, bold, dim, indented, type Span, table } from '../report/line.ts';
import { maskedLines } from '../report/mask.ts';
import { promotionNotes } from '../report/promotion.ts';
import { effectRisks } from '../report/risks.ts';
import { loadSetup } from '../system/load.ts';
import { fileFormOf } from '../system/save/save.ts';
import { makePlan } from '../writers/plan.ts';
import { nextLines, startSteps } from './shared/advice.ts';
import { print, printJson, type Run } from './shared/session.ts';
import { answersFromFlags, type SettingFlags } from './shared/setting-flags.ts';
import { write } from './write/index.ts';

/** The changes that fill profile `name` from `source`, which names another profile or a template. */
function newProfileChanges(setup: Setup, name: string, source: string): Change[] {
  const file = overlayPath(setup.machine, name);
  const overlay = source === name ? undefined : setup.overlays.get(source);
  const template = findTemplate(source);
  if (overlay && !setup.overlays.has(name)) return [{ op: 'write', file, text: assertParsed(overlay).text }];
  if (overlay) return inFile(file, mergeEdits(assertParsed(overlay).doc, fileAt(setup, file).doc.data));
  if (template) return answerChanges(setup, file, template.answers(setup, file));
  const sources = [...new Set([...TEMPLATES.map((known) => known.name), ...setup.overlays.keys()])].filter(
    (known) => known !== name,
  );
  throw new UsageFailure(
    `"${source}" is neither a template nor another profile.`,
    `${didYouMean(source, sources)}Use ${quotedChoices(sources)}.`,
  );
}

export const addProfile: Run<SettingFlags & { from?: string }> = async (session, [typed = '']) => {
  const { machine, flags } = session;
  const setup = loadSetup(machine, typed);
  const name = checkProfileName(typed, setup);
  const file = overlayPath(machine, name);
  checkNoLegacyTable(setup, name);
  const start = (current: Setup, source: string | undefined): Change[] =>
    source === undefined ? [] : newProfileChanges(current, name, source);
  const answers = await answersFromFlags(flags, makePlan(setup, start(setup, flags.from)).after, file);
  const source = flags.from ?? (Object.keys(answers).length > 0 ? undefined : name);
  if (source === name && !findTemplate(name)) {
    const templates = TEMPLATES.map((template) => template.name);
    throw new UsageFailure(
      `Nothing was given to put in the profile "${name}".`,
      `${didYouMean(name, templates)}Add a flag such as --effort high, or --from with a profile or a template: ${listOf(templates, 'or')}.`,
    );
  }
  return write(session, setup, {
    policy: { name: Object.keys(answers).length > 0 ? 'typed' : 'built' },
    changes: (current) => {
      const started = start(current, source);
      const exists: Change[] = current.overlays.has(name) ? [] : [{ op: 'write', file, text: '' }];
      return [...exists, ...started, ...answerChanges(makePlan(current, started).after, file, answers)];
    },
    describe: (plan) => {
      const existed = plan.before.overlays.has(name);
      return {
        risks: source !== undefined && existed ? effectRisks(effectsAnywhere(plan.before, plan.after)) : [],
        notes: [
          ...(source === undefined && findTemplate(name) && !existed
            ? [`Only the flags were written, not the template ${name}. Add --from ${name} for both.`]
            : []),
          ...(answers.provider === undefined ? [] : providerNotes(plan.before, plan.after)),
          ...(answers.access && plan.updates.length > 0 ? addedCosts(plan.before, plan.after, file) : []),
        ],
        summary: [
          `${plan.updates.length > 0 ? '' : 'Nothing to change. '}Use it with: ${launchCommand(name)}`,
          ...nextLines(answers.provider ? startSteps(plan, [name]) : []),
        ],
      };
    },
  });
};

function fileOf({ setup, profile }: Resolution): ConfigFile {
  return (profile !== undefined && setup.overlays.get(profile)) || setup.user;
}

function problemWith(resolution: Resolution): string | undefined {
  const { fault } = fileOf(resolution);
  if (fault) return `${fault.line === undefined ? '' : `line ${fault.line}: `}${fault.message}`;
  return isProfileName(resolution.profile ?? 'none') ? undefined : 'Codex cannot select a profile with this name';
}

function row(resolution: Resolution): Span[] {
  const { profile = '(none)', model, effort, approval, access } = resolution;
  const problem = problemWith(resolution);
  if (problem) return [profile, bad(problem)];
  const network = access.sandboxed && access.network ? (access.domains ? ' + some hosts' : ' + network') : '';
  return [
    profile,
    model ?? dim('default'),
    effort ?? dim('default'),
    policyName(approval.policy),
    access.name + network,
  ];
}

function outcomeJson({ setup, model, effort, approval, access }: Resolution): object {
  return {
    model: model ?? null,
    effort: effort ?? null,
    approval: approval.policy,
    access: access.name,
    summary: describePolicy(access, setup.machine),
  };
}

export const listProfiles: Run = async ({ machine, flags }) => {
  const setup = loadSetup(machine);
  assertParsed(setup.user);
  const resolutions = resolveAll(setup);
  const json = (resolution: Resolution): object => ({
    name: resolution.profile,
    file: fileOf(resolution).path,
    ...outcomeJson(resolution),
    problem: problemWith(resolution),
  });
  if (flags.json) printJson({ profiles: resolutions.slice(1).map(json) });
  else if (setup.overlays.size === 0) print(['No profiles yet. `codex-setup profile add deep_review` makes one.']);
  else print(table([['Profile', 'Model', 'Effort', 'Approvals', 'Access'].map(bold), ...resolutions.map(row)]));
  return 0;
};

export const showProfile: Run = async ({ machine, flags }, [name = '']) => {
  const setup = loadSetup(machine, name);
  const { path, doc } = assertParsed(existingOverlay(setup.overlays, name));
  const resolution = resolve(setup, name);
  if (flags.json) printJson({ name, file: path, settings: maskValue([], doc.data), ...outcomeJson(resolution) });
  else {
    print([bold(shortPath(machine, path)), ...indented(maskedLines(doc.text)), '']);
    print([bold(`\`${launchCommand(name)}\` here`), ...indented(outcomeLines(resolution))]);
  }
  return 0;
};

export const renameProfile: Run = (session, [name = '', typed = '']) => {
  const setup = loadSetup(session.machine);
  const newName = checkProfileName(typed, setup);
  const warning = `Update your scripts: \`${launchCommand(name)}\` now runs with the base config, silently.`;
  return write(session, setup, {
    policy: { name: 'move' },
    changes: (current) =>
      renameChanges(current, name, newName, fileFormOf(existingOverlay(current.overlays, name).path)),
    describe: () => ({ summary: [`Use it with: ${launchCommand(newName)}`, warning] }),
  });
};

const DANGLING_LINK = 'It is a link that leads nowhere. Delete it by hand.';

export const removeProfile: Run = (session, [name = '']) =>
  write(session, loadSetup(session.machine), {
    policy: { name: 'built' },
    changes: ({ overlays }) => [{ op: 'write', file: existingOverlay(overlays, name).path, text: undefined }],
    describe: ({ updates }) => ({
      risks: [{ kind: 'deleted-profile', name }],
      summary: [updates.length > 0 ? '`codex-setup undo` brings it back.' : DANGLING_LINK],
    }),
  });

export const promoteProfile: Run = (session, [name = '']) =>
  write(session, loadSetup(session.machine), {
    policy: { name: 'built' },
    changes: (setup) => promoteChanges(setup, name),
    describe: ({ before, after }) => ({
      risks: [...effectRisks(effectsAnywhere(before, after)), ...providerNotes(before, after).map(asCaveat)],
      notes: promotionNotes(before, after, name),
      summary: [`Plain \`codex\` has the settings of \`${launchCommand(name)}\`.`],
    }),
  });
