import { Failure } from '../../core/failure.ts';
import type { AccessChoice, Target, TickWords } from '../../core/forms/answers.ts';
import { type Ask, listFrom, type Move, type Option, type Progress } from '../../core/forms/question.ts';
import { followedBy, namesEnvFiles, systemFor } from './choice.ts';
import { TRUSTS_UNASKED } from './describe.ts';
import { answeredWords, previewAccess } from './preview.ts';
import { TICKS, wordsBy, wordsOfTick } from './ticks/index.ts';
import { missingFrom, type Tick } from './ticks/tick.ts';
import { targetWithSandbox } from './windows-questions.ts';

/** The profile that the access questions are about (none means the main file), and the question after them. */
export interface Onward {
  profile?: string;
  next?: Ask;
}

const FLAGS = [...new Set(TICKS.map(({ flag }) => flag))];

const rowId = ({ id, flag }: Tick): string => id ?? (flag === 'host' ? 'hosts' : flag);

/** Updates the answer so that exactly the `wanted` access options are on. Unchanged ones are not rewritten. */
function withTicks({ context }: Progress, target: Target, wanted: TickWords): AccessChoice {
  const present = answeredWords(target);
  // Treat the open network as off, so that choosing both hosts and the whole network is reported as a conflict.
  if (wanted.host.length > 0) present.network = [];
  const clears = FLAGS.filter((flag) => missingFrom(wanted[flag], present[flag]).length > 0);
  const words = FLAGS.map((flag) => [flag, missingFrom(clears.includes(flag) ? [] : present[flag], wanted[flag])]);
  const choice = followedBy(target.given.access ?? {}, { ...Object.fromEntries(words), clears });
  return namesEnvFiles(choice) ? { ...choice, envFiles: context.envFiles() } : choice;
}

/** Asks for the hosts or paths of each option in `lists`, then stores the answer. Throws on a conflict. */
function accept(progress: Progress, wanted: TickWords, lists: readonly Tick[], onward: Onward): Move {
  const target = targetWithSandbox(progress, onward.profile);
  const access = withTicks(progress, target, wanted);
  const { unavailable } = previewAccess(target, access);
  if (unavailable) throw new Failure(`That cannot be had. ${unavailable}`);
  const [first, ...rest] = lists;
  if (!first?.list) return { answers: target.with({ access }), next: onward.next };
  const { flag, list } = first;
  const system = systemFor(target.setup, target.file, access);
  const known = wanted[flag];
  const ask: Ask = ({ context }) => {
    const reported = flag === 'host' && known.length === 0 ? (context.registryHosts?.() ?? []) : [];
    const shown = [...known, ...reported];
    return {
      kind: 'text',
      id: rowId(first),
      title: list.title,
      intro: [
        `Separate them with commas. For example: ${list.example}, ${list.more}`,
        ...(reported.length > 0 ? ['These are the ones that your package managers report.'] : []),
      ],
      initial: shown.join(', '),
      answer: (text) => {
        const items = listFrom(text, shown).flatMap((item) =>
          known.includes(item) ? item : list.read(item, context, system),
        );
        return accept(progress, { ...wanted, [flag]: items }, rest, onward);
      },
    };
  };
  return { next: ask };
}

function tickRow(target: Target, tick: Tick, isOn: boolean): Option {
  const { flag, list, id = list?.example, label, means, cost, needs } = tick;
  // Test this option with the others off, since the user can still uncheck a conflicting one on this screen.
  const clears = FLAGS.filter((other) => other !== 'hide' || !tick.brings);
  const alone: AccessChoice = { base: target.given.access?.base, clears, [flag]: [id] };
  const trusts = needs === 'profile' && target.file === target.setup.user.path;
  return {
    id: rowId(tick),
    label,
    unavailable: isOn ? undefined : previewAccess(target, alone).unavailable,
    details: () => [
      ['Means', means],
      ['Cost', trusts ? `${cost} ${TRUSTS_UNASKED}` : cost],
    ],
  };
}

export function askTicks(onward: Onward): Ask {
  return (progress) => {
    const target = targetWithSandbox(progress, onward.profile);
    const present = answeredWords(target);
    const on = TICKS.filter((tick) => wordsOfTick(tick, present).length > 0);
    const listed = TICKS.filter((tick) => !tick.isRare || on.includes(tick));
    return {
      kind: 'switches',
      id: 'ticks',
      title: 'What else may Codex do, and what should it not see?',
      options: listed.map((tick) => tickRow(target, tick, on.includes(tick))),
      initial: on.map(rowId),
      answer: (ticked) => {
        const chosen = TICKS.filter((tick) => ticked.includes(rowId(tick)));
        const wanted = wordsBy((tick) => (!chosen.includes(tick) ? [] : tick.id ? [tick.id] : present[tick.flag]));
        return accept(
          progress,
          wanted,
          chosen.filter(({ list }) => list),
          onward,
        );
      },
    };
  };
}
