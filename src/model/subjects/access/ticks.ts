import type { Refinements } from './definitions.ts';

export const ALLOW_TICKS = ['caches', 'commit', 'localhost'] as const;
export const HIDE_TICKS = ['home', 'env-files', 'env-vars'] as const;

export type AllowTick = (typeof ALLOW_TICKS)[number];
export type HideTick = (typeof HIDE_TICKS)[number];
export type Tick = AllowTick | HideTick;

/** The word that clears a list of ticks or hosts. */
export const NONE = 'none';

/** Each tick in the order that it is offered, with what it does and what it costs. */
export const TICKS: Record<Tick, { label: string; means: string; cost: string }> = {
  caches: {
    label: 'Builds get caches of their own',
    means: 'Your own caches stay read-only, since programs outside Codex run code from them.',
    cost: 'A second copy on disk, and a slower first build.',
  },
  commit: {
    label: 'Commit without asking',
    means: 'git add and git commit run outside the sandbox, with no question.',
    cost: "Git's hooks then run outside the sandbox, and a command can write one, as in husky's folder. That is a way out, also to what you hide.",
  },
  localhost: {
    label: 'Tests can use localhost',
    means: 'A command can start a server and connect to it. On Linux, your own servers stay out of reach.',
    cost: "It takes Codex's experimental proxy, which kills a command that calls any other host. Known update checks and telemetry are switched off.",
  },
  home: {
    label: 'Hide my keys and logins',
    means: 'Commands read nothing in your home folder but toolchains and the projects that you trust.',
    cost: "A private registry's settings are hidden too. From a subfolder, git needs `codex-setup trust` first. An approved command sees everything, as does Codex when started in your home folder.",
  },
  'env-files': {
    label: 'Hide .env files',
    means: "Commands cannot read this project's untracked .env files, or .env in the folder that Codex starts in.",
    cost: 'An approved command still has no network, and "don\'t ask again" stops working. From a subfolder, the root\'s AGENTS.md is dropped.',
  },
  'env-vars': {
    label: 'Hide secret variables',
    means: 'Commands get no variable with KEY, SECRET, TOKEN, PASSWORD or CREDENTIAL in its name.',
    cost: 'An approved command lacks them too, so one that needs GH_TOKEN or NPM_TOKEN fails.',
  },
};

export const HOSTS_TICK = {
  label: 'Reach hosts that I name',
  means: 'Commands can download from these hosts, such as your package registry, and from no other.',
  cost: "It takes Codex's experimental proxy, which kills a command that calls any other host. A host that takes uploads is a way out for data.",
};

/** The new costs that no row of a summary states, for those who gave the ticks as flags and saw no screen. */
export function costNotes(now: Refinements, before: Refinements): string[] {
  return costsOf(now).filter((cost) => !costsOf(before).includes(cost));
}

function costsOf({ allow = [], hide = [], hosts = [] }: Refinements): string[] {
  const ticks = [...allow.filter((tick) => tick !== 'caches'), ...hide.filter((tick) => tick === 'env-vars')];
  return [...ticks.map((tick) => TICKS[tick]), ...(hosts.length > 0 ? [HOSTS_TICK] : [])].map(
    ({ label, cost }) => `"${label}" has a cost. ${cost}`,
  );
}
