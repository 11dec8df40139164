import type { Edit } from '../../../toml/edits.ts';
import { isTable, type TomlValue } from '../../../toml/values.ts';
import { askedAbout, describeAsking } from '../../core/config/approval.ts';
import { setOrRemove } from '../../core/config/change.ts';
import { reviewCap, ruledOutBy, whyForbidden } from '../../core/config/requirements.ts';
import { type Resolution, resolveBelow, resolveUpTo } from '../../core/config/resolve.ts';
import { fileAt, type Setup } from '../../core/config/setup.ts';
import { UsageFailure } from '../../core/failure.ts';
import { type FileAnswers, type Target, targetOf } from '../../core/forms/answers.ts';
import { type Ask, type Choice, goTo, type Move, type Question } from '../../core/forms/question.ts';
import {
  APPROVAL_POLICY,
  APPROVALS_REVIEWER,
  AUTO_REVIEW,
  GRANULAR_SWITCHES,
  granularPolicy,
} from '../../core/keys/approval.ts';
import { capitalised } from '../../core/words.ts';
import { ruleSetsRow } from '../rules/index.ts';

const PATH = [APPROVAL_POLICY];

/** The label and explanation of each simple approval choice. */
const WORDS = {
  'on-request': [
    'Ask when a command needs more access',
    'Codex works alone inside the sandbox, and asks you before it steps outside.',
  ],
  never: ['Never ask', 'Nothing interrupts you. What the sandbox blocks just fails, and Codex tries another way.'],
  [AUTO_REVIEW]: [
    'Approve for me',
    'A model answers in your place, at the cost of a request each time. It can allow what you would refuse.',
  ],
} as const;

/** The file's current approval setting, as a wizard answer. Undefined if the file sets none. */
function storedIn({ setup, file }: Target): TomlValue | undefined {
  const { [APPROVAL_POLICY]: policy, [APPROVALS_REVIEWER]: reviewer } = fileAt(setup, file).doc.data;
  const { approval } = resolveUpTo(setup, file);
  const isOwn = file === setup.user.path || (policy ?? reviewer) !== undefined;
  return isOwn && approval.automatic && approval.policy === 'on-request' ? AUTO_REVIEW : policy;
}

/** Why an administrator's policy forbids an approval choice, such as "never". Undefined if it is allowed. */
function whyBarred({ setup, file }: Target, word: string): string | undefined {
  if (word === 'never') return whyForbidden(setup, PATH, word);
  const required = word !== AUTO_REVIEW && reviewCap(setup, resolveUpTo(setup, file).model);
  if (required) return ruledOutBy(setup.machine, required);
  const reviewer = word === AUTO_REVIEW ? 'auto_review' : 'user';
  return whyForbidden(setup, PATH, 'on-request') ?? whyForbidden(setup, [APPROVALS_REVIEWER], reviewer);
}

/** The approval answer given so far, or else the file's setting. */
const currentIn = (target: Target): TomlValue | undefined =>
  target.given.approval === undefined ? storedIn(target) : (target.given.approval ?? undefined);

function askSwitches(target: Target, next?: Ask): Question {
  const policy = currentIn(target);
  const initial = (isTable(policy) ? askedAbout(policy) : GRANULAR_SWITCHES).map(({ key }) => key);
  return {
    kind: 'switches',
    id: 'granular',
    title: 'What should Codex ask about?',
    intro: ['Codex asks about the ticked ones. It refuses the others without asking.'],
    initial,
    options: GRANULAR_SWITCHES.map(({ key, phrase }) => ({ id: key, label: capitalised(phrase) })),
    answer: (ticked) => {
      const isSame = isTable(policy) && ticked.toSorted().join() === initial.toSorted().join();
      const approval = isSame ? policy : granularPolicy(ticked);
      const reason = whyForbidden(target.setup, PATH, approval);
      if (reason) throw new UsageFailure(`That mix is not available: ${reason}.`);
      return { answers: target.with({ approval }), next };
    },
  };
}

/** The menu row for choosing what Codex asks about. It is disabled if an administrator forbids granular approvals. */
function granularRow({ setup }: Target, switches: Ask): Choice {
  const allowsSome = [setup.requirements.doc.data.allowed_approval_policies].flat().some(isTable);
  return goTo('granular', 'Choose what to be asked about…', switches, {
    opens: true,
    unavailable: allowsSome ? undefined : whyForbidden(setup, PATH, granularPolicy([])),
    details: () => [['Means', 'One switch for each kind of request. A kind that is off is refused without asking.']],
  });
}

function rowIdOf(policy: TomlValue | undefined): string {
  if (policy === undefined) return 'unset';
  return typeof policy === 'string' && Object.hasOwn(WORDS, policy) ? policy : 'keep';
}

export function askApprovals(profile?: string, next?: Ask): Ask {
  return (progress) => {
    const target = targetOf(progress, profile);
    const { setup, file, given } = target;
    const [stored, current] = [storedIn(target), currentIn(target)];
    const row = (id: string, label: string, approval: FileAnswers['approval'], details: Record<string, string>) => ({
      id,
      label,
      details: () => Object.entries(details),
      choose: (): Move => ({ answers: target.with({ approval }), next }),
    });

    // If the file's `approval_policy` is not among the choices, such as a retired value, add a row that keeps it.
    const Asks = describeAsking({ ...resolveUpTo(setup, file).approval, policy: stored ?? '' });
    const keep = { ...row('keep', 'Keep what you have', undefined, { Asks }), hint: 'current' };

    const words = Object.entries(WORDS).map(([word, [label, Means]]) => {
      const Sets = word === AUTO_REVIEW ? `${APPROVALS_REVIEWER} = "auto_review"` : `${APPROVAL_POLICY} = "${word}"`;
      const option = row(word, label, word === AUTO_REVIEW && word === stored ? undefined : word, { Means, Sets });
      return { ...option, unavailable: word === stored ? undefined : whyBarred(target, word) };
    });

    // The rows "unset" and "on-request" can have the same effect. In that case one is hidden, and `twin` is its id.
    const below = resolveBelow(setup, file).approval;
    const isOneAnswer =
      file === setup.user.path && below.policy === 'on-request' && !below.automatic && !whyBarred(target, 'on-request');
    const twin = isOneAnswer && ([stored, current].includes('on-request') ? 'unset' : 'on-request');
    const [label, Means] = WORDS['on-request'];
    const unset = isOneAnswer
      ? { ...row('unset', label, null, { Means, Sets: "nothing, as this is Codex's default" }), hint: 'recommended' }
      : row('unset', target.unsetLabel, null, { Means: `Codex asks ${describeAsking(below)}.`, Sets: 'nothing' });

    return {
      kind: 'choice',
      id: 'approvals',
      title: 'When should Codex ask you first?',
      intro: ['Codex runs commands in a sandbox, which limits what they can reach.'],
      initial: isTable(given.approval ?? undefined) ? 'granular' : rowIdOf(current),
      options: [
        ...(rowIdOf(stored) === 'keep' ? [keep] : []),
        ...[unset, ...words].filter(({ id }) => id !== twin),
        granularRow(target, (later) => askSwitches(targetOf(later, profile), next)),
        ...(profile === undefined ? [ruleSetsRow(progress, askApprovals(profile, next))] : []),
      ],
    };
  };
}

export function approvalSummary({ approval, merged }: Resolution): string {
  if (merged[APPROVAL_POLICY] === 'untrusted') return 'Set to "untrusted", which Codex has retired';
  return `Asks ${describeAsking(approval)}`;
}

/** The edits that save an approval choice. `null` removes the setting, so that `file` inherits it. */
export function approvalEdits(setup: Setup, file: string, answer: TomlValue | null): Edit[] {
  const policy = answer === AUTO_REVIEW ? 'on-request' : answer;
  const path = [APPROVAL_POLICY];
  const edit: Edit = policy === null ? { op: 'remove', path } : { op: 'set', path, value: policy, inline: true };
  const withReviewer = (reviewer?: string): Edit[] => [edit, setOrRemove([APPROVALS_REVIEWER], reviewer)];
  if (answer === AUTO_REVIEW) return withReviewer('auto_review');
  // Choosing "on-request", or removing `approval_policy`, also switches automatic review off. Other choices keep it.
  if ((policy !== null && policy !== 'on-request') || !resolveUpTo(setup, file).approval.automatic) return [edit];
  return withReviewer(policy !== null && resolveBelow(setup, file).approval.automatic ? 'user' : undefined);
}
