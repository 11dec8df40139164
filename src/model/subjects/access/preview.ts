import { formatName } from '../../../toml/keys.ts';
import { sameValue } from '../../../toml/values.ts';
import { onceTrusted, SELECTORS } from '../../core/config/access.ts';
import { previewChanges } from '../../core/config/change.ts';
import { ruledOutBy } from '../../core/config/requirements.ts';
import { resolveAll, resolveUpTo } from '../../core/config/resolve.ts';
import { fileAt, type Setup, sourceAt } from '../../core/config/setup.ts';
import { withoutTrust } from '../../core/config/trust.ts';
import { type AccessChoice, type Context, type Target, targetOf } from '../../core/forms/answers.ts';
import type { Ask, Detail, Question } from '../../core/forms/question.ts';
import { shortPlace } from '../../core/machine.ts';
import { listOf } from '../../core/words.ts';
import { namesEnvFiles, planAccess } from './choice.ts';
import { denialObstacle } from './denial-checks.ts';
import { accessRows, filledRows } from './describe.ts';
import { defaultWindowsSandbox } from './selection.ts';
import { missingFrom } from './ticks/tick.ts';

/** The input of every wizard question about access. `next` is the question to show once access is chosen. */
export interface AccessScreen extends Target {
  context: Context;
  profile?: string;
  next?: Ask;
}

/** Builds a wizard question about access. On Windows it preselects a sandbox, which any answer then saves. */
export function accessQuestion(
  from: Pick<AccessScreen, 'profile' | 'next'>,
  ask: (screen: AccessScreen) => Question,
): Ask {
  const { profile, next } = from;
  return (progress) => {
    const plain = targetOf(progress, profile);
    const windowsSandbox = defaultWindowsSandbox(plain.setup, plain.file);
    const target = windowsSandbox ? targetOf({ ...progress, answers: plain.with({ windowsSandbox }) }) : plain;
    return ask({ ...target, context: progress.context, profile, next });
  };
}

/** Searches the project for .env files, if the choice hides them. */
export const withEnvFiles = ({ context }: AccessScreen, choice: AccessChoice): AccessChoice =>
  namesEnvFiles(choice) ? { ...choice, envFiles: context.envFiles() } : choice;

/** Lists the lines in other config files that could override the access chosen in `file`. */
function otherSelections(after: Setup, file: string): string {
  const { data } = fileAt(after, file).doc;
  const rivals = resolveAll(after)
    .flatMap(({ access }) => access.selections)
    // A selection with no line number comes from a wizard answer that is not saved yet.
    .filter((other) => other.file !== file && other.line)
    .filter(({ key, layer }) => data[key] === undefined || ['project', 'managed', 'mdm'].includes(layer));
  return [...new Set(rivals.map((other) => `${shortPlace(after.machine, other)} still sets ${other.key}`))].join('; ');
}

/** The access that a choice would give. With no choice, the access that the file gives now. */
export function previewAccess({ setup, file }: Target, choice?: AccessChoice) {
  const { changes, conflict } = choice ? planAccess(setup, file, choice) : { changes: [] };
  const after = previewChanges(setup, changes);
  const [was, is] = [fileAt(setup, file).doc.data, fileAt(after, file).doc.data];
  const result = resolveUpTo(after, file);
  const { access } = result;
  const writesFiles = changes.some(
    (change) => change.op === 'write' && change.text !== sourceAt(setup, change.file).text,
  );
  const changesNothing = !conflict && !writesFiles && sameValue(withoutTrust(was), withoutTrust(is));
  const launches = choice?.base?.system === 'default' ? resolveAll(after) : [];
  const stranded = launches.find((other) => other.profile && other.access.unresolved);
  const obstacles = [
    access.selections.length > 0 && access.cappedBy && ruledOutBy(setup.machine, access.cappedBy),
    conflict?.message,
    access.unresolved && 'what it extends is not defined',
    choice && denialObstacle(onceTrusted(result), setup.project.cwd)?.message,
    stranded && `the profile ${stranded.profile} needs access that would no longer be defined`,
  ];
  const details = (): Detail[] => {
    const selector = SELECTORS.find((key) => typeof is[key] === 'string');
    const Sets = selector && `${selector} = "${is[selector]}"`;
    const Removes = listOf(missingFrom(Object.keys(is), Object.keys(was)).map(formatName));
    return [...accessRows(result), ...filledRows({ Sets, Removes, Note: otherSelections(after, file) })];
  };
  const unavailable = changesNothing ? undefined : obstacles.find((reason) => typeof reason === 'string');
  return { changesNothing, sandboxed: access.sandboxed, unavailable, details };
}
