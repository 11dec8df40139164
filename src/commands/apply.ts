import { resolve } from 'node:path';
import type { Omission } from '../model/config/machine-state.ts';
import { type ConfigFile, fileAt } from '../model/config/setup.ts';
import { effectsAnywhere } from '../model/effects.ts';
import { UsageFailure } from '../model/failure.ts';
import { overlayPath, shortPath } from '../model/paths.ts';
import { checkProfileName } from '../model/subjects/profiles/names.ts';
import { diffLines, planDiff } from '../report/diff.ts';
import { effectRisks } from '../report/effects.ts';
import { bad, good, plainText } from '../report/line.ts';
import { omissionLines, omissionsJson } from '../report/omissions.ts';
import { host } from '../system/host.ts';
import { loadSetup } from '../system/load.ts';
import { readConfig } from '../system/read.ts';
import { applyChanges, notApplied, refuseMasks } from '../writers/apply.ts';
import { makePlan, type Plan } from '../writers/plan.ts';
import { printAside, printMessages, printResult, type Run, type Session } from './session.ts';
import { write } from './write/index.ts';
import type { WriteRequest } from './write/request.ts';

/** A bad file exits 2, so that a script can tell it from drift. */
function readSource(path: string): ConfigFile {
  if (host.kindOf(path) === 'folder') {
    throw new UsageFailure('It is a folder, not a file.', 'Name the TOML file to apply. Nothing was written.', {
      file: path,
    });
  }
  const source = readConfig(path);
  const { text, fault } = source;
  if (text !== undefined && !fault) return source;
  const remedy = fault?.line ? 'Correct that line.' : (fault?.remedy ?? 'Check the path.');
  throw new UsageFailure(fault?.message ?? 'There is no such file.', `${remedy} Nothing was written.`, {
    file: path,
    line: fault?.line,
  });
}

function check(session: Session, { updates }: Plan, source: ConfigFile, target: string, skipped: Omission[]): number {
  const [ours, theirs] = [target, source.path].map((path) => shortPath(session.machine, path));
  const drift = updates.length > 0;
  printResult(
    session,
    () => ({
      drift,
      file: target,
      diff: updates.flatMap(diffLines).map(plainText).join('\n'),
      notApplied: omissionsJson(skipped),
    }),
    () =>
      drift
        ? [...planDiff(updates, session.machine), '', [bad('✖ '), `${ours} has drifted from ${theirs}.`]]
        : [[good('✔ '), `${ours} has every setting of ${theirs}.`]],
  );
  return drift ? 1 : 0;
}

export const apply: Run = async (session, [typed = '']) => {
  const { machine, flags } = session;
  const source = readSource(resolve(machine.cwd, typed));
  refuseMasks(source);
  const setup = loadSetup(machine, flags.profile);
  const target = flags.profile === undefined ? setup.user.path : overlayPath(machine, checkProfileName(flags.profile));
  const skipped = notApplied(source, fileAt(setup, target));
  const request: WriteRequest = {
    policy: { name: 'imported', source },
    changes: (current) => applyChanges(source, fileAt(current, target)),
    describe: ({ before, after }) => ({
      risks: effectRisks(effectsAnywhere(before, after)),
      json: { notApplied: omissionsJson(skipped) },
    }),
  };
  // An export that failed leaves an empty file, which would otherwise pass for a setup with no drift.
  if (Object.keys(source.doc.data).length === 0)
    printMessages(machine, [{ severity: 'warning', message: 'It holds no settings.', place: { file: source.path } }]);
  if (skipped.length > 0) printAside(['Not applied:', ...omissionLines(skipped)]);
  if (flags.check) return check(session, makePlan(setup, request.changes(setup)), source, target, skipped);
  return write(session, request, setup);
};
