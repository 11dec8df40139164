import { Failure } from '../../core/failure.ts';
import type { AccessChoice, Target, TickWords } from '../../core/forms/answers.ts';
import { type Detail, listFrom, type Move, type Option, type Question } from '../../core/forms/question.ts';
import { followedBy, siteWith, systemFor } from './choice.ts';
import { filledRows, TRUSTS_UNASKED } from './describe.ts';
import { type AccessScreen, previewAccess, withEnvFiles } from './preview.ts';
import { TICKS, ticksIn, wordsBy, wordsIn, wordsOfTick } from './ticks/index.ts';
import { missingFrom, type Tick } from './ticks/tick.ts';

const FLAGS = [...new Set(TICKS.map(({ flag }) => flag))];

const rowId = ({ id, flag }: Tick): string => id ?? (flag === 'host' ? 'hosts' : flag);

/** The access options (such as `--allow caches`) that would be on if the wizard's answers were saved now. */
const answeredWords = ({ setup, file, given }: Target): TickWords => wordsIn(siteWith(setup, file, given.access ?? {}));

/** Updates the answer so that exactly the `wanted` access options are on. Unchanged ones are not rewritten. */
function withTicks(screen: AccessScreen, wanted: TickWords): AccessChoice {
  const present = answeredWords(screen);
  // `--host` would silently replace an existing `--network`. Treat `--network` as newly checked, so that the user is
  // told of the conflict.
  if (wanted.host.length > 0) present.network = [];
  const clears = FLAGS.filter((flag) => missingFrom(wanted[flag], present[flag]).length > 0);
  const added = wordsBy((tick) =>
    missingFrom(clears.includes(tick.flag) ? [] : present[tick.flag], wordsOfTick(tick, wanted)),
  );
  return withEnvFiles(screen, followedBy(screen.given.access ?? {}, { ...added, clears }));
}

/** Stores the chosen access options, after asking for any lists of hosts or paths. Throws on a conflict. */
function accept(screen: AccessScreen, wanted: TickWords, ticks: readonly Tick[]): Move {
  const access = withTicks(screen, wanted);
  const { unavailable } = previewAccess(screen, access);
  if (unavailable) throw new Failure(`That cannot be had. ${unavailable}`);
  const [tick, ...rest] = ticks.filter(({ list }) => list);
  if (!tick?.list) return { answers: screen.with({ access }), next: screen.next };
  const { flag, list } = tick;
  const system = systemFor(screen.setup, screen.file, access);
  const known = wanted[flag];
  const reported = flag === 'host' && known.length === 0 ? (screen.context.registryHosts?.() ?? []) : [];
  const shown = [...known, ...reported];
  const intro = [`Separate them with commas. For example: ${list.example}, ${list.more}`];
  if (reported.length > 0) intro.push('These are the ones that your package managers report.');
  const read = (item: string): string[] => (known.includes(item) ? [item] : list.read(item, screen.context, system));
  const answer = (text: string): Move =>
    accept(screen, { ...wanted, [flag]: listFrom(text, shown).flatMap(read) }, rest);
  return {
    next: () => ({ kind: 'text', id: rowId(tick), title: list.title, intro, initial: shown.join(', '), answer }),
  };
}

function tickRow(target: Target, tick: Tick, isOn: boolean): Option {
  const { flag, list, id = list?.example, label, means, cost, needs } = tick;
  // Test this option with the others off, since the user can still uncheck a conflicting one on this screen.
  const clears = FLAGS.filter((other) => other !== 'hide' || !tick.brings);
  const alone: AccessChoice = { base: target.given.access?.base, clears, [flag]: [id] };
  const trusts = needs === 'profile' && target.file === target.setup.user.path;
  const details = (): Detail[] => filledRows({ Means: means, Cost: trusts ? `${cost} ${TRUSTS_UNASKED}` : cost });
  return { id: rowId(tick), label, unavailable: isOn ? undefined : previewAccess(target, alone).unavailable, details };
}

export function askTicks(screen: AccessScreen): Question {
  const present = answeredWords(screen);
  const on = ticksIn(present);
  const listed = TICKS.filter((tick) => !tick.isRare || on.includes(tick));
  return {
    kind: 'switches',
    id: 'ticks',
    title: 'What else may Codex do, and what should it not see?',
    options: listed.map((tick) => tickRow(screen, tick, on.includes(tick))),
    initial: on.map(rowId),
    answer: (ticked) => {
      const chosen = TICKS.filter((tick) => ticked.includes(rowId(tick)));
      const wanted = wordsBy((tick) => (!chosen.includes(tick) ? [] : tick.id ? [tick.id] : present[tick.flag]));
      return accept(screen, wanted, chosen);
    },
  };
}
