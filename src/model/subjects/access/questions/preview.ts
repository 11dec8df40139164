import { formatKey } from '../../../../toml/keys.ts';
import { sameValue } from '../../../../toml/values.ts';
import { answerChanges } from '../../../answers.ts';
import { previewChanges } from '../../../config/change.ts';
import { ruledOutBy } from '../../../config/requirements.ts';
import { givenBy, resolveAll } from '../../../config/resolve.ts';
import { fileAt, type Setup } from '../../../config/setup.ts';
import { shortPlace } from '../../../paths.ts';
import type { Target } from '../../../wizard/answers.ts';
import type { Detail } from '../../../wizard/question.ts';
import { listOf } from '../../../words.ts';
import { withoutTrust } from '../../trust/lookup.ts';
import type { AccessChoice } from '../choice.ts';
import { describePolicy } from '../describe.ts';
import { SELECTORS } from '../resolve.ts';

export interface AccessPreview {
  changesNothing: boolean;
  sandboxed: boolean;
  unavailable?: string;
  details(): Detail[];
}

/** The lines in other files that select access too, and so decide it somewhere. */
function otherSelections(after: Setup, file: string): string[] {
  const { data } = fileAt(after, file).doc;
  const selections = resolveAll(after).flatMap(({ access }) => access.selections);
  const rivals = selections.filter(
    (other) =>
      other.file !== file && (data[other.key] === undefined || other.layer === 'project' || other.layer === 'managed'),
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
  const after = previewChanges(setup, answerChanges(setup, file, { access: choice }));
  const [was, is] = [fileAt(setup, file).doc.data, fileAt(after, file).doc.data];
  const { access } = givenBy(after, file);
  const changesNothing = sameValue(withoutTrust(was), withoutTrust(is));
  const ban = access.cappedBy && ruledOutBy(setup.machine, access.cappedBy);
  const stranded =
    choice?.system === 'default'
      ? resolveAll(after).find((other) => other.profile && other.access.unresolved)
      : undefined;
  const obstacles = [
    choice?.system !== 'default' && ban,
    access.unresolved && 'what it extends is not defined',
    stranded && `the profile ${stranded.profile} needs a permission profile that would go`,
  ];
  const details = (): Detail[] => {
    const { read, write, network } = describePolicy(access, setup.machine);
    const selector = SELECTORS.find((key) => typeof is[key] === 'string');
    const removed = Object.keys(was).filter((key) => is[key] === undefined);
    const dependsOnTrust = access.system === 'default' && file === setup.user.path;
    const optional: Detail[] = [
      ['Removes', listOf(removed.map((key) => formatKey([key])))],
      ['Note', otherSelections(after, file).join('; ')],
    ];
    return [
      ['Read', read],
      ['Write', dependsOnTrust ? 'nothing; once a project has a trust entry, it and temp folders' : write],
      ['Network', dependsOnTrust && is.sandbox_workspace_write ? 'as [sandbox_workspace_write] says' : network],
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
