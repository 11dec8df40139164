import { isTable, type TomlValue } from '../../../toml/values.ts';
import { askedAbout, describeApproval, GRANULAR_SWITCHES, granularPolicy } from '../../approval.ts';
import { UsageFailure } from '../../failure.ts';
import { shortPlace } from '../../paths.ts';
import { valueCap } from '../../requirements.ts';
import { inheritedBy } from '../../resolve.ts';
import { fileAt, type Setup } from '../../setup.ts';
import { type Target, targetOf } from '../answers.ts';
import type { Ask, Choice } from '../question.ts';

const inFile = ({ setup, file }: Target): TomlValue | undefined => fileAt(setup, file).doc.data.approval_policy;

const current = (target: Target): TomlValue | undefined =>
  target.given.approval === undefined ? inFile(target) : (target.given.approval ?? undefined);

/** Why the administrator's requirements rule a value out. */
export function forbidden(setup: Setup, path: string[], value: TomlValue): string | undefined {
  const cap = valueCap(setup.requirements, path, value);
  return cap && `${shortPlace(setup.machine, cap)} does not allow it`;
}

function askSwitches(profile?: string, next?: Ask): Ask {
  return (progress) => {
    const target = targetOf(progress, profile);
    const policy = current(target);
    const initial = (isTable(policy) ? askedAbout(policy) : GRANULAR_SWITCHES).map(({ key }) => key);
    return {
      kind: 'switches',
      id: 'granular',
      title: 'Which requests should reach you?',
      intro: ['Codex asks about the ticked ones. It refuses the others without asking.'],
      initial,
      options: GRANULAR_SWITCHES.map(({ key, label }) => ({
        id: key,
        label: label.replace(/^./, (first) => first.toUpperCase()),
        hint: key,
      })),
      answer: (ticked) => {
        const isSame = isTable(policy) && ticked.toSorted().join() === initial.toSorted().join();
        const approval = isSame ? policy : granularPolicy(ticked);
        const reason = forbidden(target.setup, ['approval_policy'], approval);
        if (reason) throw new UsageFailure(`That mix is not available: ${reason}.`);
        return { answers: target.with({ approval }), next };
      },
    };
  };
}

/** A value that is not offered, such as a retired one, can still be left alone. */
function keepRow(target: Target, policy: TomlValue, next?: Ask): Choice {
  return {
    id: 'keep',
    label: 'Keep what you have',
    hint: 'current',
    details: () => [['Asks', describeApproval(policy)]],
    choose: () => ({ answers: target.with({ approval: undefined }), next }),
  };
}

export function askApprovals(profile?: string, next?: Ask): Ask {
  return (progress) => {
    const target = targetOf(progress, profile);
    const row = (policy: string, label: string, meaning: string): Choice => ({
      id: policy,
      label,
      hint: policy,
      unavailable: policy === inFile(target) ? undefined : forbidden(target.setup, ['approval_policy'], policy),
      details: () => [
        ['Means', meaning],
        ['Sets', `approval_policy = "${policy}"`],
      ],
      choose: () => ({ answers: target.with({ approval: policy }), next }),
    });
    const below = inheritedBy(target.setup, target.file);
    const stricter =
      below.merged.approval_policy === undefined ? ', and more often in a project that you mark untrusted' : '';
    const allowsGranular =
      !forbidden(target.setup, ['approval_policy'], '') ||
      [target.setup.requirements.doc.data.allowed_approval_policies].flat().some(isTable);
    const offered: Choice[] = [
      {
        id: 'unset',
        label: target.unsetLabel,
        hint: target.file === target.setup.user.path ? 'recommended' : undefined,
        details: () => [
          ['Means', `Codex asks ${describeApproval(below.approval.policy)}${stricter}.`],
          ['Sets', 'no key'],
        ],
        choose: () => ({ answers: target.with({ approval: null }), next }),
      },
      row(
        'on-request',
        'Ask when a command needs more access',
        'Codex works alone inside the sandbox, and asks you before it steps outside.',
      ),
      row(
        'never',
        'Never ask',
        'Nothing interrupts you. What the sandbox blocks just fails, and Codex tries another way.',
      ),
      {
        id: 'granular',
        label: 'Choose what to be asked about…',
        hint: 'granular',
        opens: true,
        unavailable: allowsGranular ? undefined : forbidden(target.setup, ['approval_policy'], ''),
        details: () => [
          ['Means', 'One switch for each kind of request. A kind that is off is refused without asking.'],
        ],
        choose: () => ({ next: askSwitches(profile, next) }),
      },
    ];
    const idOf = (policy: TomlValue | undefined): string =>
      policy === undefined ? 'unset' : policy === 'on-request' || policy === 'never' ? policy : 'keep';
    const stored = inFile(target);
    return {
      kind: 'choice',
      id: 'approvals',
      title: 'When should Codex ask you first?',
      initial: isTable(target.given.approval ?? undefined) ? 'granular' : idOf(current(target)),
      options: [
        ...(stored !== undefined && idOf(stored) === 'keep' ? [keepRow(target, stored, next)] : []),
        ...offered,
      ],
    };
  };
}
