import { formatKey } from '../../../../toml/keys.ts';
import { sameValue } from '../../../../toml/values.ts';
import { answerChanges } from '../../../answers.ts';
import { previewChanges } from '../../../config/change.ts';
import { ruledOutBy } from '../../../config/requirements.ts';
import { givenBy, resolveAll } from '../../../config/resolve.ts';
import { fileAt, type Setup, withSource } from '../../../config/setup.ts';
import { shortPlace } from '../../../paths.ts';
import type { Target } from '../../../wizard/answers.ts';
import type { Detail } from '../../../wizard/question.ts';
import { listOf } from '../../../words.ts';
import { ruleRows } from '../../rules/summary.ts';
import { withoutTrust } from '../../trust/lookup.ts';
import { denialObstacle } from '../checks/unworkable-denials.ts';
import { type AccessChoice, accessFileChanges } from '../choice.ts';
import { accessRows } from '../describe.ts';
import { SELECTORS } from '../resolve.ts';
import { tickConflict } from '../tick-conflicts.ts';

interface AccessPreview {
  changesNothing: boolean;
  sandboxed: boolean;
  unavailable?: string;
  details(): Detail[];
}

const UNTIL_TRUSTED: Detail[] = [
  ['Edit', 'nothing; once a project has a trust entry, it and temp folders'],
  ['Hidden', 'nothing: commands can read what you can'],
];

/** The lines in other files that select access too, and so decide it somewhere. */
function otherSelections(after: Setup, file: string): string[] {
  const { data } = fileAt(after, file).doc;
  const selections = resolveAll(after).flatMap(({ access }) => access.selections);
  const rivals = selections.filter(
    (other) =>
      other.file !== file && (data[other.key] === undefined || ['project', 'managed', 'mdm'].includes(other.layer)),
  );
  // A file that only the answers have changed has no line to name yet.
  return [
    ...new Set(
      rivals.flatMap((other) => (other.line ? `${shortPlace(after.machine, other)} still sets ${other.key}` : [])),
    ),
  ];
}

/** What a choice would come to. Without one, what the file gives now. */
export function previewAccess({ setup, file }: Target, choice: AccessChoice | undefined): AccessPreview {
  const rules = choice ? accessFileChanges(setup, file, choice) : [];
  const withRules = rules.reduce((last, { file: path, text }) => withSource(last, { path, text }), setup);
  const after = previewChanges(withRules, answerChanges(setup, file, { access: choice }));
  const [was, is] = [fileAt(setup, file).doc.data, fileAt(after, file).doc.data];
  const result = givenBy(after, file);
  const { access } = result;
  const changesNothing = rules.length === 0 && sameValue(withoutTrust(was), withoutTrust(is));
  const ban = access.cappedBy && ruledOutBy(setup.machine, access.cappedBy);
  const stranded =
    choice?.system === 'default'
      ? resolveAll(after).find((other) => other.profile && other.access.unresolved)
      : undefined;
  const obstacles = [
    choice?.system !== 'default' && ban,
    choice && tickConflict(setup, file, choice)?.message,
    access.unresolved && 'what it extends is not defined',
    choice && denialObstacle(result, setup.project.cwd)?.message,
    stranded && `the profile ${stranded.profile} needs access that would no longer be defined`,
  ];
  const details = (): Detail[] => {
    const selector = SELECTORS.find((key) => typeof is[key] === 'string');
    const removed = Object.keys(was).filter((key) => is[key] === undefined);
    const dependsOnTrust = access.system === 'default' && file === setup.user.path;
    const optional: Detail[] = [
      ['Removes', listOf(removed.map((key) => formatKey([key])))],
      ['Network', dependsOnTrust && is.sandbox_workspace_write ? 'as [sandbox_workspace_write] says' : ''],
      ['Note', otherSelections(after, file).join('; ')],
    ];
    return [
      ...(dependsOnTrust ? [...UNTIL_TRUSTED, ...ruleRows(result)] : accessRows(result)),
      ['Sets', selector ? `${selector} = "${is[selector]}"` : 'no key'],
      ...optional.filter(([, text]) => text !== ''),
    ];
  };
  return {
    changesNothing,
    sandboxed: access.sandboxed,
    unavailable: changesNothing ? undefined : obstacles.find((reason) => typeof reason === 'string'),
    details,
  };
}
