import type { Setup } from '../../../core/config/setup.ts';
import type { TickFlag, TickWords } from '../../../core/forms/answers.ts';
import { CACHES_TICK } from './caches.ts';
import { COLOR_TICK } from './color.ts';
import { COMMIT_TICK } from './commit.ts';
import { DENIED_TICK } from './denied.ts';
import { ENV_FILES_TICK } from './env-files.ts';
import { ENV_VARS_TICK } from './env-vars.ts';
import { HOME_TICK } from './home.ts';
import { HOSTS_TICK } from './hosts.ts';
import { LOCALHOST_TICK } from './localhost.ts';
import { NETWORK_TICK } from './network.ts';
import { SOCKETS_TICK } from './sockets.ts';
import { siteOf, type Tick, type TickSite } from './tick.ts';
import { WRITABLE_TICK } from './writable.ts';

/** Every access option ("tick"), such as `--allow caches`, in the order in which the wizard lists them. */
export const TICKS: readonly Tick[] = [
  CACHES_TICK,
  COMMIT_TICK,
  LOCALHOST_TICK,
  SOCKETS_TICK,
  COLOR_TICK,
  HOSTS_TICK,
  NETWORK_TICK,
  WRITABLE_TICK,
  HOME_TICK,
  ENV_FILES_TICK,
  ENV_VARS_TICK,
  DENIED_TICK,
];

/** The words that `--allow` or `--hide` takes. */
export const tickIds = (flag: TickFlag): string[] => TICKS.flatMap((tick) => (tick.flag === flag && tick.id) || []);

/** The value that switches all of a flag's options off, as in `--allow none` or `--host none`. */
export const NONE = 'none';

/** Collects each access option's values by flag, as in `{ allow: ['caches'], host: ['example.com'] }`. */
export function wordsBy(wordsOf: (tick: Tick) => string[]): TickWords {
  const words: TickWords = { allow: [], hide: [], host: [], network: [], writable: [], deny: [] };
  for (const tick of TICKS) words[tick.flag].push(...new Set(wordsOf(tick)));
  return words;
}

/** The access options that are on in a config file, as values by flag: `{ allow: ['caches'] }`. */
export const wordsIn = (site: TickSite): TickWords => wordsBy((tick) => tick.read(site));

export const wordsAt = (setup: Setup, file: string): TickWords => wordsIn(siteOf(setup, file));

/** The access options that have a value in `words`. */
export const ticksIn = (words: Partial<TickWords>): Tick[] =>
  TICKS.filter((tick) => wordsOfTick(tick, words).length > 0);

/** The flag values in `words` that belong to one access option: its id, or the items of its list. */
export function wordsOfTick({ id, flag }: Tick, words: Partial<TickWords>): string[] {
  return (words[flag] ?? []).filter((word) => id === undefined || word === id);
}
