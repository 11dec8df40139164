import { type Cure, groupQuestions, type QuestionGroup } from '../model/approvals/groups.ts';
import { type Change, previewChanges } from '../model/core/config/change.ts';
import { resolve } from '../model/core/config/resolve.ts';
import type { Setup } from '../model/core/config/setup.ts';
import { UsageFailure } from '../model/core/failure.ts';
import { shortPath } from '../model/core/machine.ts';
import type { Sites } from '../model/core/sandbox/grants.ts';
import { behaviourOf } from '../model/core/versions.ts';
import { counted } from '../model/core/words.ts';
import { effectsAnywhere } from '../model/engine/effects.ts';
import { approvalsLines, reportedGroup, waitedSeconds } from '../report/approvals.ts';
import { effectRisks } from '../report/risks.ts';
import { loadProject } from '../system/load.ts';
import { MAX_GIGABYTES, type SessionSearch, searchSessions } from '../system/session-files.ts';
import { canDrawScreens, stderr } from '../system/terminal.ts';
import { memoizeByText } from '../toml/memoize.ts';
import { isInteractive, print, printAside, printJson, printNotes, type Run, type Session } from './shared/session.ts';
import { resolveLaunch } from './shared/target.ts';

const DEFAULT_DAYS = 30;
const DAY_MS = 24 * 60 * 60 * 1000;
const PROGRESS_EVERY_MS = 200;

/** Searches the session files, with a line of progress in a terminal if that takes a while. */
async function searchWithProgress(sites: Sites, since: number): Promise<SessionSearch> {
  let [lastShown, line] = [Date.now(), ''];
  const search = await searchSessions(sites, since, (done, total) => {
    if (!stderr.isTerminal || Date.now() - lastShown < PROGRESS_EVERY_MS) return;
    [lastShown, line] = [Date.now(), `Reading session ${done + 1} of ${total}, newest first…`];
    stderr.write(`\r${line}`);
  });
  if (line) stderr.write(`\r${' '.repeat(line.length)}\r`);
  return search;
}

/** Footnotes for the report, which say where its counts of approval prompts are incomplete or estimated. */
function caveats({ files }: SessionSearch, estimated: number, automatic: number): string[] {
  const notes: [count: number, noun: string, text: string][] = [
    [estimated, 'question', 'could only be estimated: older releases of Codex log no timings.'],
    [automatic, 'more question', "went to Codex's reviewing model, and not to you."],
    [files.damaged, 'session file', 'had damaged lines, which were skipped.'],
    [files.skipped, 'session file', 'had to be skipped, as compressed or of an unknown form.'],
    [files.overLimit, 'session file', `had to be skipped: the search stops at a limit of ${MAX_GIGABYTES} GB.`],
  ];
  return notes.flatMap(([count, noun, text]) => (count > 0 ? `${counted(count, noun)} ${text}` : []));
}

const isSavable = (group: QuestionGroup): group is QuestionGroup & { advice: Cure } =>
  typeof group.advice !== 'string' && group.advice.changes !== undefined;

/** The changes for a list of fixes. Each fix sees the result of the earlier ones, since two may edit one file. */
function changesOf([first, ...rest]: Cure[], setup: Setup): Change[] {
  const changes = first?.changes?.(setup);
  return changes ? [...changes, ...changesOf(rest, previewChanges(setup, changes))] : [];
}

/** Asks which of the suggested fixes to save. If the user cannot be asked, only the harmless fixes are saved. */
async function fix(session: Session, setup: Setup, groups: QuestionGroup[], report: object): Promise<number> {
  const { flags, machine } = session;
  const ticks = groups.filter(isSavable).map((group) => {
    const { label, saves, suggestion } = reportedGroup(group, machine);
    return { value: group.advice, label: `${label}: ${saves} fewer, as \`${suggestion}\``, cost: group.advice.cost };
  });
  const asks = isInteractive(flags) && !flags.json;
  if (!asks && ticks.some(({ cost }) => cost))
    printAside(['Only harmless rules are taken. Tick the others in a terminal, without --yes.']);
  const chosen = asks
    ? await (await import('../prompts/ticks.ts')).askTicks('What may Codex do unasked?', ticks, canDrawScreens())
    : ticks.flatMap(({ value, cost }) => (cost ? [] : value));

  return (await import('./write/index.ts')).write(session, setup, {
    policy: { name: 'built' },
    changes: (current) => changesOf(chosen, current),
    describe: ({ before, after }) => ({
      risks: effectRisks(effectsAnywhere(before, after)),
      notes: [...new Set(chosen.flatMap(({ cost }) => cost ?? []))],
    }),
    takeJson: (result) => printJson({ ...report, fix: result }),
  });
}

export const approvals: Run<{ days?: string; fix?: boolean }> = async (session) => {
  const { machine, flags } = session;
  const days = Number(flags.days ?? DEFAULT_DAYS);
  if (!/^\d{1,6}$/.test(String(flags.days ?? days)) || days === 0)
    throw new UsageFailure(`--days cannot be "${flags.days}".`, 'Give a whole number of days, such as 7.');
  const { setup } = resolveLaunch(session);
  const launchIn = memoizeByText((folder) => resolve({ ...setup, project: loadProject(setup, folder) }));
  const sites = { machine, project: machine.cwd, tmpdir: process.env.TMPDIR };
  const since = Date.now() - days * DAY_MS;
  const search = await searchWithProgress(sites, since);

  const behaviour = behaviourOf(machine.codexVersion?.());
  const groups = groupQuestions(search.questions, since, { setup, sites, launchIn, behaviour });
  const questions = groups.flatMap((group) => group.questions);
  const estimated = questions.filter(({ isEstimate }) => isEstimate).length;
  const automatic = search.questions.filter(({ isAutomatic, time }) => isAutomatic && time >= since).length;
  const report = {
    questions: questions.length,
    waitedSeconds: waitedSeconds(questions),
    groups: groups.map((group) => reportedGroup(group, machine)),
    estimated,
    files: search.files,
  };

  const hasFiles = Object.values(search.files).some((count) => count > 0);
  const none = `Codex has no sessions from the last ${counted(days, 'day')} in ${shortPath(machine, machine.codexHome)}.`;
  if (!flags.json) print(hasFiles ? approvalsLines(groups, days, machine) : [none]);
  printNotes(caveats(search, estimated, automatic));
  if (flags.fix && (flags.json || groups.some(isSavable))) return fix(session, setup, groups, report);
  if (flags.json) printJson(report);
  else if (groups.some(isSavable)) print(['', '`codex-setup approvals --fix` lets you tick the rules to save.']);
  return 0;
};
