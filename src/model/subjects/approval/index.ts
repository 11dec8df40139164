import { type CheckInput, defineCheck, type FileView, whereWritten } from '../../core/checks/check.ts';
import type { Fix } from '../../core/checks/finding.ts';
import { setFix, topFile } from '../../core/checks/fixes.ts';
import { asksLess, describeApproval } from '../../core/config/approval.ts';
import { inFile, type KeyChange } from '../../core/config/change.ts';
import type { Comparison, Effect } from '../../core/config/effect.ts';
import { profileAt } from '../../core/config/files.ts';
import { APPROVAL_POLICY, APPROVALS_REVIEWER, RETIRED_POLICIES } from '../../core/keys/approval.ts';
import { shortPath } from '../../core/machine.ts';
import { nearestMode } from '../../core/sandbox/policy.ts';
import type { Subject } from '../../core/subject.ts';
import { behaviourOf, SINCE } from '../../core/versions.ts';
import { listOf } from '../../core/words.ts';
import { madeReadOnly } from '../access/index.ts';

export { approvalEdits, approvalSummary, askApprovals } from './questions.ts';

const PATH = [APPROVAL_POLICY];

/**
 * The fix for `approval_policy = "untrusted"` makes access read-only. This returns the files to change: `source`, and
 * each higher-priority file that inherits "untrusted" from it but selects its own access.
 */
function viewsToNarrow({ views, resolutions, here }: CheckInput, source: FileView): FileView[] {
  const selecting = resolutions.flatMap((launch) => {
    const above = launch.layers.slice(launch.layers.findIndex(({ file }) => file === source.file) + 1);
    const top = above.find(({ file }) => file.path === launch.access.selections[0]?.file);
    return top && topFile(launch, PATH) === source.file ? top.file : [];
  });
  const skipped = here.layers.flatMap((layer) => (layer.skipped ? layer.file : []));
  return [source, ...views.filter(({ file }) => selecting.includes(file) && !skipped.includes(file))];
}

/** Copies config.toml's access into profiles that do not use "untrusted", so the fix does not make them read-only. */
function keepingAccess(input: CheckInput, source: FileView): KeyChange[] {
  const { setup, views } = input;
  if (source.file !== setup.user || madeReadOnly(input, source).length === 0) return [];
  return views.flatMap(({ file, given }) => {
    const [selection] = given.access.selections;
    const keeps = profileAt(setup, file.path) !== undefined && given.merged[APPROVAL_POLICY] !== 'untrusted';
    return keeps && selection?.file === source.file.path ? setFix(file, [selection.key], selection.value).changes : [];
  });
}

function replaceUntrusted(input: CheckInput, source: FileView): Fix {
  const narrowed = viewsToNarrow(input, source);
  const changes = [
    ...setFix(source.file, PATH, 'on-request').changes,
    ...narrowed.flatMap((view) => inFile(view.file.path, madeReadOnly(input, view))),
    ...keepingAccess(input, source),
  ];
  const isBase = source.file === input.setup.user;
  const hadDefault = input.views.filter(({ given }) => isBase && given.access.system === 'default');
  const files = [...new Set([...narrowed, ...hadDefault])].map(({ file }) => shortPath(input.setup.machine, file.path));
  return { changes, caveat: `In place of "untrusted", access is read-only in ${listOf(files)}.` };
}

const RETIRED_APPROVAL = defineCheck('retired-approval', ['fatal', 'ignored', 'advice'], {
  stage: 'early',
  codexDoes: 'Stops at `untrusted` from 0.149.0; reads `on-failure` as `on-request` from 0.143.0',
  fixDoes: 'Writes `on-request`, with read-only access in place of `untrusted`',
  find: whereWritten(APPROVAL_POLICY, (view, input) => {
    const remedy = RETIRED_POLICIES.get(view.value);
    if (!remedy) return;
    const message = `${APPROVAL_POLICY} "${view.value}" is retired.`;
    const { retiresOnFailure, refusesUntrusted } = behaviourOf(input.catalog.version);
    if (view.value === 'on-failure') {
      const fixes = [setFix(view.file, PATH, 'on-request')];
      if (retiresOnFailure) return { impact: 'ignored', message, remedy, fixes };
      const later = `From ${SINCE.retiresOnFailure}, Codex reads ${APPROVAL_POLICY} "on-failure" as "on-request".`;
      return { impact: 'advice', message: later, remedy: 'Use "on-request" when you upgrade.' };
    }
    const later = `From ${SINCE.refusesUntrusted}, ${APPROVAL_POLICY} "untrusted" stops Codex.`;
    if (!refusesUntrusted) return { impact: 'advice', message: later, remedy };
    const fixes = [replaceUntrusted(input, view)];
    return { message, remedy: `${remedy}\nDeleting the line alone would make Codex ask less.`, fixes };
  }),
});

const compareApproval: Comparison = ({ approval: was }, { approval, access }) => {
  // Under read-only access every write needs approval anyway, so "untrusted" is compared as if it were "on-request".
  const isReadOnly = nearestMode(access) === 'read-only' && !access.network;
  const before = was.policy === 'untrusted' && isReadOnly ? 'on-request' : was.policy;
  const effects: Effect[] = [];
  if (asksLess(before, approval.policy))
    effects.push({ kind: 'approval', key: [APPROVAL_POLICY], before: was.policy, after: approval.policy });
  if (approval.automatic && !was.automatic)
    effects.push({ kind: 'reviewer', key: [APPROVALS_REVIEWER], before: 'user', after: 'auto_review' });
  return effects;
};

export const APPROVAL: Subject = {
  checks: [RETIRED_APPROVAL],
  comparisons: [compareApproval],
  effectWords: {
    approval: ({ after = '' }) => `Codex asks ${describeApproval(after)}`,
    reviewer: () => 'a model answers approval requests in your place',
  },
};
