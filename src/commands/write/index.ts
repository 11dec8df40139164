import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { FileUpdate } from '../../model/core/config/change.ts';
import { isApplyRecord } from '../../model/core/config/files.ts';
import { fileExists, ownFiles, type Setup } from '../../model/core/config/setup.ts';
import { Failure } from '../../model/core/failure.ts';
import { type Machine, shortPath } from '../../model/core/machine.ts';
import { maskInside } from '../../model/core/secrets/mask.ts';
import type { Risk } from '../../model/engine/review.ts';
import { actionOf, diffLines, planDiff, snippetLines } from '../../report/diff.ts';
import { dim, good, type Line, plainText, verbatim } from '../../report/line.ts';
import { verdictLine } from '../../report/messages.ts';
import { describeRisk, riskLines } from '../../report/risks.ts';
import { shellCommand } from '../../report/shell.ts';
import { isReadOnly, realTarget } from '../../system/host.ts';
import { withFilesReread } from '../../system/load.ts';
import { readText } from '../../system/read.ts';
import { dropEntry, historyFiles, recordEntry, trimHistory } from '../../system/save/history.ts';
import { HalfSaved } from '../../system/save/in-place.ts';
import { withLock } from '../../system/save/lock.ts';
import { alteredPath, saveAll } from '../../system/save/save.ts';
import { askToGoAhead, print, printAside, printJson, printMessages, type Session } from '../shared/session.ts';
import { type PreparedWrite, prepare, type WriteRequest } from './prepare.ts';

/** If a file to be written is read-only, prints the new lines for the user to add by hand, and then throws. */
function refuseReadOnly({ machine, flags }: Session, { updates }: PreparedWrite): void {
  const [locked] = updates.filter(({ path, after }) => after !== undefined && isReadOnly(path));
  if (!locked) return;
  const snippet = updates.flatMap((update) => [`# ${shortPath(machine, update.path)}`, ...snippetLines(update)]);
  (flags.json ? printAside : print)(snippet.map(verbatim));
  const target = realTarget(locked.path);
  const what = target === locked.path ? 'It is read-only' : `It links to ${target}, which is read-only`;
  const remedy = 'Add the lines above where the file comes from, or make it and its folder writable.';
  throw new Failure(`${what}, so nothing was written.`, remedy, { file: locked.path });
}

/** Asks the user to agree to the risks of a change, if it has any. Resolves to whether the diff was printed. */
async function getConsent({ machine, flags }: Session, { risks, updates }: PreparedWrite): Promise<boolean> {
  const asks = risks.length > 0 && !flags.yes;
  if (asks) printAside([...planDiff(updates, machine), '']);
  printAside(riskLines(risks.map((risk) => describeRisk(risk, machine))));
  if (asks) await askToGoAhead();
  return asks;
}

/** How many times to try a save. An attempt fails if another program, such as Codex, has just edited the file. */
const MAX_ROUNDS = 5;
const TRY_AGAIN = 'Nothing was written. Try again.';

/** Records the save in the undo history, or throws. With `--yes`, a failure only warns if the save deletes no file. */
function tryToRecord({ machine, words, flags }: Session, updates: readonly FileUpdate[]): string | undefined {
  try {
    // Use POSIX quoting even on Windows, because `maskInside` can find secrets only in that quoting.
    return recordEntry(machine, maskInside(shellCommand(words, 'posix')), updates);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const { message, place } = error;
    const deletes = updates.some(({ after }) => after === undefined);
    if (deletes || !flags.yes) {
      const remedy = `Nothing was written. Make room there, or set XDG_STATE_HOME to another folder${deletes ? '' : ', or pass --yes to save without undo'}.`;
      throw new Failure(message, remedy, place);
    }
    printMessages(machine, [{ severity: 'warning', message, place, remedy: 'This change cannot be undone.' }]);
    return undefined;
  }
}

function saveWithHistory(session: Session, updates: readonly FileUpdate[]): boolean {
  const entry = tryToRecord(session, updates);
  let changedFiles = false;
  try {
    changedFiles = saveAll(updates);
    return changedFiles;
  } catch (error) {
    changedFiles = error instanceof HalfSaved;
    throw error;
  } finally {
    if (changedFiles) trimHistory(session.machine);
    else if (entry !== undefined) dropEntry(entry);
  }
}

/** Saves the planned files. Returns false, and writes nothing, if a file has changed on disk since planning. */
function tryToSave(session: Session, { request: { policy }, updates }: PreparedWrite): boolean {
  if (updates.some(({ path, before }) => readText(path) !== before)) return false;
  if (policy.name !== 'undo') return updates.length === 0 || saveWithHistory(session, updates);
  if (historyFiles(session.machine)[0] !== policy.file)
    throw new Failure('Another command was saved or undone meanwhile.', TRY_AGAIN);
  const saved = saveAll(updates);
  if (saved) dropEntry(policy.file);
  return saved;
}

/** Saves an agreed change. If a file was edited meanwhile, the change is planned and checked again on its new text. */
function saveAgreed(session: Session, agreed: PreparedWrite): Promise<PreparedWrite> {
  const folders = agreed.updates.map((update) => dirname(alteredPath(update)));
  const wasShown = (risk: Risk): boolean => agreed.risks.some((shown) => isDeepStrictEqual(shown, risk));
  return withLock(folders, async () => {
    let current = agreed;
    for (let round = 1; !tryToSave(session, current); round++) {
      const { before } = current.plan;
      const paths = [...ownFiles(before).filter(fileExists), ...current.updates].map(({ path }) => path);
      current = await prepare(withFilesReread(before, paths), agreed.request);
      const isAgreed = session.flags.yes || current.risks.every(wasShown);
      if (round === MAX_ROUNDS || !isAgreed || current.refusals.length > 0)
        throw new Failure('The config changed while this was being saved, and the two do not fit together.', TRY_AGAIN);
    }
    return current;
  });
}

function savedLines(machine: Machine, updates: readonly FileUpdate[]): Line[] {
  const verbs = { created: 'Created', changed: 'Saved', deleted: 'Deleted' };
  return updates.map((update) => {
    const target = realTarget(update.path);
    const link = target === update.path ? '' : ` (the real file is ${shortPath(machine, target)})`;
    return [good('✔ '), `${verbs[actionOf(update)]} ${shortPath(machine, update.path)}${link}`];
  });
}

function resultLines({ machine, flags }: Session, result: PreparedWrite, diffShown: boolean): Line[] {
  const { updates, verdict, summary = [] } = result;
  if (updates.length === 0) return summary.length > 0 ? summary : ['Nothing to change.'];
  const checked = verdict?.state === 'loads' ? [verdictLine(verdict)] : [];
  const diff = diffShown ? [] : [...planDiff(updates, machine), ''];
  if (flags.dryRun) return [...diff, ...checked, dim('Dry run: nothing was written.')];
  return [...diff, ...savedLines(machine, updates), ...checked, ...summary];
}

function reportWrite(session: Session, result: PreparedWrite, diffShown: boolean): void {
  const { machine, flags } = session;
  const { updates, verdict, remarks } = result;
  const { takeJson = printJson } = result.request;
  const risks = result.risks.map((risk) => describeRisk(risk, machine));
  if (flags.json) {
    const files = updates.map((update) => ({
      path: update.path,
      realPath: realTarget(update.path),
      action: actionOf(update),
      diff: diffLines(update).map(plainText).join('\n'),
    }));
    const dryRun = flags.dryRun === true;
    takeJson({ changed: updates.length > 0, dryRun, files, codex: verdict, risks, remarks, ...result.json });
  } else print(resultLines(session, result, diffShown));
  if (flags.dryRun) printAside(riskLines(risks));
  if (verdict && 'reason' in verdict) printAside([verdictLine(verdict)]);
  const showedSummary = !flags.json && !flags.dryRun;
  printMessages(machine, showedSummary ? remarks.filter((remark) => remark !== result.inSummary) : remarks);
}

/** Every change to a setup goes through here: plan, check, ask, save, report. Resolves to the exit code. */
export async function write(session: Session, setup: Setup, request: WriteRequest): Promise<number> {
  return finishWrite(session, await prepare(setup, request));
}

const visible = (write: PreparedWrite): PreparedWrite => ({
  ...write,
  updates: write.updates.filter(({ path }) => !isApplyRecord(path)),
});

/** Gets consent for a prepared change, saves it and reports. Pass `reviewed` if the user has already agreed to it. */
export async function finishWrite(session: Session, prepared: PreparedWrite, reviewed = false): Promise<number> {
  const { refusals } = prepared;
  const { policy, takeJson = printJson } = prepared.request;
  if (refusals.length > 0) {
    printMessages(session.machine, refusals);
    printAside(['Nothing was written.']);
    if (session.flags.json) takeJson({ changed: false, refusals });
    return policy.name === 'typed' ? 2 : 1;
  }
  if (session.flags.dryRun) {
    reportWrite(session, visible(prepared), false);
    return 0;
  }
  refuseReadOnly(session, visible(prepared));
  const diffShown = reviewed || (await getConsent(session, visible(prepared)));
  reportWrite(session, visible(await saveAgreed(session, prepared)), diffShown);
  return 0;
}
