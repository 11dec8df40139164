import type { FileUpdate } from '../../model/config/change.ts';
import { shortPath } from '../../model/paths.ts';
import { diffLines, planDiff } from '../../report/diff.ts';
import { bad, good, plainText } from '../../report/line.ts';
import { printResult, type Session } from '../session.ts';

interface Compared {
  source: string;
  target: string;
  notApplied: object[];
  /** Files that differ, though no update can bring them in line. */
  stuck?: string[];
}

/** The result of `apply --check`, and its exit code. */
export function reportDrift(session: Session, updates: FileUpdate[], compared: Compared): number {
  const { source, target, notApplied, stuck = [] } = compared;
  const [ours, theirs] = [target, source].map((path) => shortPath(session.machine, path));
  const drifted = [...updates.map(({ path }) => path), ...stuck];
  const drift = drifted.length > 0;
  printResult(
    session,
    () => ({ drift, file: target, drifted, diff: updates.flatMap(diffLines).map(plainText).join('\n'), notApplied }),
    () =>
      drift
        ? [...planDiff(updates, session.machine), '', [bad('✖ '), `${ours} has drifted from ${theirs}.`]]
        : [[good('✔ '), `${ours} has every setting of ${theirs}.`]],
  );
  return drift ? 1 : 0;
}
