import { resolve } from 'node:path';
import type { LeftBehind } from '../../model/bundle/collect.ts';
import { movesTo, withMoves } from '../../model/bundle/homes.ts';
import type { Change } from '../../model/core/config/change.ts';
import { type ConfigFile, configFile, fileAt, type Setup } from '../../model/core/config/setup.ts';
import { overlayPath, shortPath } from '../../model/core/machine.ts';
import { effectsAnywhere } from '../../model/engine/effects.ts';
import { checkProfileName } from '../../model/subjects/profiles/index.ts';
import { diffLines, planDiff } from '../../report/diff.ts';
import { bad, good, type Line, plainText } from '../../report/line.ts';
import { leftBehindLines, omissionLines, omissionsJson } from '../../report/omissions.ts';
import { effectRisks } from '../../report/risks.ts';
import { host } from '../../system/host.ts';
import { loadSetup } from '../../system/load.ts';
import { readConfig } from '../../system/read.ts';
import { applyChanges, notApplied, refusal, refuseMasks } from '../../writers/apply.ts';
import { makePlan, type Plan } from '../../writers/plan.ts';
import {
  askToGoAhead,
  print,
  printAside,
  printJson,
  printMessages,
  type Run,
  type Session,
} from '../shared/session.ts';
import { write } from '../write/index.ts';

/** The settings that `apply` was given, from one file or from a folder. */
export interface Incoming {
  setup: Setup;
  /** The file or folder that the settings are merged into. */
  target: string;
  /** The config files to apply, keyed by the path of the file that each is merged into. */
  sources: Map<string, ConfigFile>;
  changes(setup: Setup): Change[];
  notes?(plan: Plan): string[];
  /** The parts that are not applied, as JSON and as text. */
  skipped: { json: object[]; lines: Line[] };
  /** The user's files that differ from the exported ones, but that `apply` must not overwrite, such as symlinks. */
  unwritable?: string[];
  /** Unresolved conflicts: settings that both the user and the exported folder changed since the last `apply`. */
  conflicts?: LeftBehind[];
}

export interface ApplyFlags {
  check?: boolean;
  replace?: boolean;
}

function incomingFile({ machine, flags: { profile } }: Session, path: string): Incoming {
  const read = readConfig(path);
  // The file may come from `export --all`, which writes placeholders for paths, so fill in this machine's paths.
  const filled = read.text && withMoves('config.toml', read.text, movesTo(machine));
  const source = filled === read.text ? read : configFile(path, filled);
  const { text, fault } = source;
  if (fault) throw refusal(fault.message, fault.line ? 'Correct that line.' : fault.remedy, path, fault.line);
  if (text === undefined) throw refusal('There is no such file.', 'Check the path.', path);
  refuseMasks(source);
  const setup = loadSetup(machine, profile);
  const target = profile === undefined ? setup.user.path : overlayPath(machine, checkProfileName(profile, setup));
  const skipped = notApplied(source, fileAt(setup, target));
  // A failed `export > FILE` leaves an empty file. Warn, or `--check` would silently succeed on that file.
  if (Object.keys(source.doc.data).length === 0)
    printMessages(machine, [{ severity: 'warning', message: 'It holds no settings.', place: { file: path } }]);
  return {
    setup,
    target,
    sources: new Map([[target, source]]),
    changes: (current) => applyChanges(source, fileAt(current, target)),
    skipped: { json: omissionsJson(skipped), lines: omissionLines(skipped) },
  };
}

function reportDrift({ machine, flags }: Session, source: string, incoming: Incoming): number {
  const { setup, target, changes, skipped, unwritable = [], conflicts = [] } = incoming;
  const { updates } = makePlan(setup, changes(setup));
  const [ours, theirs] = [target, source].map((path) => shortPath(machine, path));
  const contested = conflicts.map(({ file }) => resolve(target, file));
  const drifted = [...new Set([...updates.map(({ path }) => path), ...unwritable, ...contested])];
  const drift = drifted.length > 0;
  if (flags.json) {
    const diff = updates.flatMap(diffLines).map(plainText).join('\n');
    printJson({ drift, file: target, drifted, diff, notApplied: skipped.json, conflicts });
  } else if (drift) print([...planDiff(updates, machine), '', [bad('✖ '), `${ours} has drifted from ${theirs}.`]]);
  else print([[good('✔ '), `${ours} has every ${skipped.json.length > 0 ? 'other ' : ''}setting of ${theirs}.`]]);
  return drift ? 1 : 0;
}

const HOW_TO_SETTLE =
  "Yours stays, or the stricter of two rules. Choose in a terminal, without --yes, or take the folder's with --replace.";

export const apply: Run<ApplyFlags> = async (session, [typed = '']) => {
  const path = resolve(session.machine.cwd, typed);
  const read = host.kindOf(path) === 'folder' ? (await import('./folder.ts')).incomingFolder : incomingFile;
  const incoming = await read(session, path);
  const { setup, sources, changes, notes, skipped, conflicts = [] } = incoming;
  if (skipped.json.length > 0) printAside(['Not applied:', ...skipped.lines]);
  if (conflicts.length > 0) printAside(['Changed on both sides:', ...leftBehindLines(conflicts), HOW_TO_SETTLE]);
  if (session.flags.check) return reportDrift(session, path, incoming);
  const isOpen = conflicts.length > 0 && !session.flags.dryRun;
  if (isOpen && !session.flags.yes) await askToGoAhead();
  const status = await write(session, setup, {
    policy: { name: 'imported', sources },
    changes,
    describe: (plan) => ({
      risks: effectRisks(effectsAnywhere(plan.before, plan.after)),
      notes: notes?.(plan),
      json: { notApplied: skipped.json, conflicts },
    }),
  });
  return status || Number(isOpen);
};
