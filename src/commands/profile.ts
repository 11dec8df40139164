import { policyName } from '../model/core/config/approval.ts';
import { type Change, inFile } from '../model/core/config/change.ts';
import { type Resolution, resolve, resolveAll } from '../model/core/config/resolve.ts';
import { assertParsed, fileAt, type Setup } from '../model/core/config/setup.ts';
import { UsageFailure } from '../model/core/failure.ts';
import { launchCommand, overlayPath, shortPath } from '../model/core/machine.ts';
import { maskValue } from '../model/core/secrets/mask.ts';
import { didYouMean, listOf } from '../model/core/words.ts';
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
import { badChoice, print, printJson, type Run } from './shared/session.ts';
import { answersFromFlags, type SettingFlags } from './shared/setting-flags.ts';
import { write } from './write/index.ts';

const TEMPLATE_NAMES = TEMPLATES.map(({ name }) => name);

/** The changes that fill profile `name` from `source`, which names another profile or a template. */
function startingChanges(setup: Setup, name: string, source: string | undefined): Change[] {
  if (source === undefined) return [];
  const file = overlayPath(setup.machine, name);
  const overlay = source === name ? undefined : setup.overlays.get(source);
  const template = findTemplate(source);
  if (overlay && !setup.overlays.has(name)) return [{ op: 'write', file, text: assertParsed(overlay).text }];
  if (overlay) return inFile(file, mergeEdits(assertParsed(overlay).doc, fileAt(setup, file).doc.data));
  if (template) return answerChanges(setup, file, template.answers(setup, file));
  const others = [...setup.overlays.keys()].filter((known) => known !== name);
  throw badChoice('--from', source, [...new Set([...TEMPLATE_NAMES, ...others])]);
}

export const addProfile: Run<SettingFlags & { from?: string }> = async (session, [typed = '']) => {
  const { machine, flags } = session;
  const setup = loadSetup(machine, typed);
  const name = checkProfileName(typed, setup);
  const file = overlayPath(machine, name);
  checkNoLegacyTable(setup, name);
  const answers = await answersFromFlags(flags, makePlan(setup, startingChanges(setup, name, flags.from)).after, file);
  const hasFlags = Object.keys(answers).length > 0;
  const source = flags.from ?? (hasFlags ? undefined : name);
  if (source === name && !findTemplate(name))
    throw new UsageFailure(
      `Nothing was given to put in the profile "${name}".`,
      `${didYouMean(name, TEMPLATE_NAMES)}Add a flag such as --effort high, or --from with a profile or a template: ${listOf(TEMPLATE_NAMES, 'or')}.`,
    );
  return write(session, setup, {
    policy: { name: hasFlags ? 'typed' : 'built' },
    changes: (current) => {
      const started = startingChanges(current, name, source);
      const exists: Change[] = current.overlays.has(name) ? [] : [{ op: 'write', file, text: '' }];
      return [...exists, ...started, ...answerChanges(makePlan(current, started).after, file, answers)];
    },
    describe: (plan) => {
      const { before, after, updates } = plan;
      const existed = before.overlays.has(name);
      const notes = answers.provider === undefined ? [] : providerNotes(before, after);
      if (answers.access && updates.length > 0) notes.push(...addedCosts(before, after, file));
      if (source === undefined && findTemplate(name) && !existed)
        notes.unshift(`Only the flags were written, not the template ${name}. Add --from ${name} for both.`);
      const risks = source !== undefined && existed ? effectRisks(effectsAnywhere(before, after)) : [];
      const usage = `${updates.length > 0 ? '' : 'Nothing to change. '}Use it with: ${launchCommand(name)}`;
      return { risks, notes, summary: [usage, ...nextLines(answers.provider ? startSteps(plan, [name]) : [])] };
    },
  });
};

/** Summarises a profile for `--json`: its model, approval policy and sandbox access, and any problem. */
function outcomeOf({ setup, profile, model, effort, approval, access }: Resolution) {
  const { path, fault } = setup.overlays.get(profile ?? '') ?? setup.user;
  const badName = isProfileName(profile ?? 'none') ? undefined : 'Codex cannot select a profile with this name';
  return {
    name: profile,
    file: path,
    model: model ?? null,
    effort: effort ?? null,
    approval: approval.policy,
    access: access.name,
    summary: describePolicy(access, setup.machine),
    problem: fault ? `${fault.line === undefined ? '' : `line ${fault.line}: `}${fault.message}` : badName,
  };
}

function row(resolution: Resolution): Span[] {
  const { name = '(none)', model, effort, approval, problem } = outcomeOf(resolution);
  if (problem) return [name, bad(problem)];
  const { access } = resolution;
  const network = access.sandboxed && access.network ? (access.domains ? ' + some hosts' : ' + network') : '';
  return [name, model ?? dim('default'), effort ?? dim('default'), policyName(approval), access.name + network];
}

export const listProfiles: Run = async ({ machine, flags }) => {
  const setup = loadSetup(machine);
  assertParsed(setup.user);
  const resolutions = resolveAll(setup);
  if (flags.json) printJson({ profiles: resolutions.slice(1).map(outcomeOf) });
  else if (setup.overlays.size === 0) print(['No profiles yet. `codex-setup profile add deep_review` makes one.']);
  else print(table([['Profile', 'Model', 'Effort', 'Approvals', 'Access'].map(bold), ...resolutions.map(row)]));
  return 0;
};

export const showProfile: Run = async ({ machine, flags }, [name = '']) => {
  const setup = loadSetup(machine, name);
  const { path, doc } = assertParsed(existingOverlay(setup.overlays, name));
  const resolution = resolve(setup, name);
  if (flags.json) printJson({ ...outcomeOf(resolution), settings: maskValue([], doc.data) });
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
