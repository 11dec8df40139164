import { Failure } from '../../../failure.ts';
import { type Target, targetOf } from '../../../wizard/answers.ts';
import { type Ask, type Detail, listFrom, type Move, type Option, type Progress } from '../../../wizard/question.ts';
import { listOf } from '../../../words.ts';
import { findToolchains } from '../../toolchains/find.ts';
import { currentAccess } from '../choice.ts';
import { PROJECT_EDIT } from '../env-files.ts';
import { hostName } from '../hosts.ts';
import { type AccessDraft, hiddenBy, hiding, keepingSecrets, recommendedAccess } from '../offers.ts';
import { WORKSPACE } from '../policy.ts';
import { tickConflict } from '../tick-conflicts.ts';
import { ALLOW_TICKS, HIDE_TICKS, HOSTS_TICK, TICKS, type Tick } from '../ticks.ts';
import type { Onward } from './custom.ts';
import { previewAccess } from './preview.ts';

const HOSTS = 'hosts';

/** What the ticks start from: the answer so far or the file's own access, when that works in the project. */
function standing({ given, setup, file }: Target): AccessDraft {
  const choice = given.access ?? currentAccess(setup, file);
  const isWorkspace = choice.system === 'default_permissions' && [WORKSPACE, PROJECT_EDIT].includes(choice.name);
  return keepingSecrets(setup, file, isWorkspace ? choice : recommendedAccess(setup, file));
}

export function ticksOf(draft: AccessDraft): string[] {
  const { allow = [], hosts = [] } = draft.refine ?? {};
  return [...allow, ...(hosts.length > 0 ? [HOSTS] : []), ...hiddenBy(draft)];
}

function withTicks({ context }: Progress, draft: AccessDraft, ticks: string[], hosts: string[] = []): AccessDraft {
  const allow = ALLOW_TICKS.filter((tick) => ticks.includes(tick));
  const hide = HIDE_TICKS.filter((tick) => ticks.includes(tick));
  const network = hosts.length > 0 ? undefined : draft.refine?.network;
  const refined = hiding({ ...draft, refine: { ...draft.refine, allow, hosts, network } }, hide);
  const needsFiles = refined.system === 'default_permissions' && hide.includes('env-files');
  return needsFiles ? { ...refined, envFiles: context.envFiles() } : refined;
}

/** Throws why the ticks cannot be had, if they cannot. */
function accept(target: Target, access: AccessDraft, next: Ask | undefined): Move {
  const conflict = tickConflict(target.setup, target.file, access);
  if (conflict) throw new Failure(conflict.message);
  const { unavailable } = previewAccess(target, access);
  if (unavailable) throw new Failure(`That cannot be had: ${unavailable}`);
  return { answers: target.with({ access }), next };
}

function askHosts(ticks: string[], { profile, next }: Onward): Ask {
  return (progress) => {
    const target = targetOf(progress, profile);
    const draft = standing(target);
    const known = draft.refine?.hosts ?? [];
    const shown = known.length > 0 ? known : (progress.context.registryHosts?.() ?? []);
    return {
      kind: 'text',
      id: HOSTS,
      title: 'Which hosts may commands reach?',
      intro: [
        'Separate them with commas. *.example.com stands for the hosts below example.com.',
        ...(known.length === 0 && shown.length > 0 ? ['These are the ones that your package managers report.'] : []),
      ],
      initial: shown.join(', '),
      answer: (text) => accept(target, withTicks(progress, draft, ticks, listFrom(text, shown).map(hostName)), next),
    };
  };
}

function tickRow(target: Target, id: Tick | typeof HOSTS): Option {
  const { setup, file } = target;
  const { label, means, cost } = id === HOSTS ? HOSTS_TICK : TICKS[id];
  const alone: AccessDraft = {
    system: 'default_permissions',
    name: WORKSPACE,
    refine: {
      allow: ALLOW_TICKS.filter((tick) => tick === id),
      hide: HIDE_TICKS.filter((tick) => tick === id),
      hosts: id === HOSTS ? ['example.com'] : [],
    },
  };
  const found = (): Detail => ['Found', listOf(findToolchains(setup).map(({ name }) => name)) || 'no toolchain'];
  return {
    id,
    label,
    unavailable:
      setup.machine.platform === 'win32'
        ? previewAccess(target, alone).unavailable
        : tickConflict(setup, file, alone)?.message,
    details: () => [['Means', means], ...(id === 'caches' ? [found()] : []), ['Cost', cost]],
  };
}

export function askTicks(onward: Onward): Ask {
  return (progress) => {
    const target = targetOf(progress, onward.profile);
    const draft = standing(target);
    return {
      kind: 'switches',
      id: 'ticks',
      title: 'What else may Codex do, and what should it not see?',
      options: ([...ALLOW_TICKS, HOSTS, ...HIDE_TICKS] as const).map((id) => tickRow(target, id)),
      initial: ticksOf(draft),
      answer: (ticks) => {
        const move = accept(target, withTicks(progress, draft, ticks), onward.next);
        return ticks.includes(HOSTS) ? { next: askHosts(ticks, onward) } : move;
      },
    };
  };
}
