import { SNAPSHOT_CATALOG } from '../../model/catalog.ts';
import { runChecks } from '../../model/checks/index.ts';
import { givenBy } from '../../model/config/resolve.ts';
import { findingMessage, type Message } from '../../model/review.ts';
import { checkRealFiles } from '../../model/subjects/access/checks/real-files.ts';
import { denialCost } from '../../model/subjects/access/describe.ts';
import { deniedBy, sameTarget } from '../../model/subjects/access/policy.ts';
import { host } from '../../system/host.ts';
import type { Plan } from '../../writers/plan.ts';

/** For a plan that adds a deny rule: what that costs, and what it does to the files that are really here. */
export async function accessRemarks({ before, after, updates }: Plan): Promise<Message[]> {
  const costs = updates.flatMap(({ path }) => {
    const [was, is] = [givenBy(before, path).access, givenBy(after, path).access];
    const isNew = deniedBy(is).some((rule) => !deniedBy(was).some((old) => sameTarget(old, rule)));
    return isNew ? denialCost(is, after.machine) : [];
  });
  if (!costs[0] || after.project.cwd === '') return [];
  const { findProjectFiles } = await import('../../system/project-files.ts');
  const check = checkRealFiles((isWanted) => findProjectFiles(after.project, isWanted));
  return [
    { severity: 'note', message: `Hiding files has a cost. ${costs[0]}` },
    ...runChecks(after, SNAPSHOT_CATALOG, host, [check])
      .map(findingMessage)
      .map((remark): Message => (remark.severity === 'error' ? { ...remark, severity: 'warning' } : remark)),
  ];
}
