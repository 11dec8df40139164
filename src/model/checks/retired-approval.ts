import { inFile, type KeyChange } from '../change.ts';
import { shortPath } from '../paths.ts';
import { RETIRED_POLICIES } from '../settings.ts';
import { isProjectFile } from '../setup.ts';
import { isOlder } from '../versions.ts';
import { listOf } from '../words.ts';
import type { Finding, Fix } from './finding.ts';
import { at, setting, topFile } from './parts.ts';
import { madeReadOnly } from './reselect.ts';
import type { Check, Subject, View } from './subject.ts';

const PATH = ['approval_policy'];
const FATAL_FROM = '0.149.0';

/** A higher layer that inherits the policy turns read-only with it. An overlay with its own keeps the access it had. */
function followingChanges({ setup, here }: Subject, source: View, other: View): KeyChange[] {
  const { file, given } = other;
  const [selection] = given.access.selections;
  const isLoaded = !here.layers.some((layer) => layer.file === file && layer.skipped);
  if (topFile(given, PATH) === source.file) {
    return selection?.file === file.path && isLoaded ? inFile(file.path, madeReadOnly(other)) : [];
  }
  const inheritsAccess = selection?.file === source.file.path && madeReadOnly(source).length > 0;
  if (!inheritsAccess || isProjectFile(setup, file.path) || given.merged.approval_policy === 'untrusted') return [];
  return setting(file, [selection.key], selection.value).changes;
}

function replaceUntrusted(subject: Subject, view: View): Fix {
  const others = subject.views.filter((other) => other !== view);
  const changes = [
    ...setting(view.file, PATH, 'on-request').changes,
    ...inFile(view.file.path, madeReadOnly(view)),
    ...others.flatMap((other) => followingChanges(subject, view, other)),
  ];
  const inheritsDefault = ({ given }: View): boolean =>
    view.file === given.setup.user && given.access.system === 'default';
  const narrowed = [view, ...others]
    .filter(
      (other) =>
        (topFile(other.given, PATH) === view.file && changes.some(({ file }) => file === other.file.path)) ||
        inheritsDefault(other),
    )
    .map(({ file }) => shortPath(subject.setup.machine, file.path));
  return { changes, caveat: `In place of "untrusted", access is read-only in ${listOf(narrowed)}.` };
}

export const checkRetiredApproval: Check = (subject) =>
  subject.views.flatMap((view): Finding | [] => {
    const policy = view.file.doc.data.approval_policy;
    const remedy = RETIRED_POLICIES.get(policy);
    if (!remedy) return [];
    const found = { id: 'retired-approval', ...at(view.file, PATH), remedy };
    if (policy !== 'untrusted') {
      const message = 'approval_policy "on-failure" is retired.';
      return { ...found, impact: 'ignored', message, fixes: [setting(view.file, PATH, 'on-request')] };
    }
    if (isOlder(subject.catalog.version, FATAL_FROM)) {
      return { ...found, impact: 'advice', message: `From ${FATAL_FROM}, approval_policy "untrusted" stops Codex.` };
    }
    return {
      ...found,
      impact: 'fatal',
      message: 'approval_policy "untrusted" is retired.',
      remedy: `${remedy}\nDeleting the line alone would make Codex ask less.`,
      fixes: [replaceUntrusted(subject, view)],
    };
  });
