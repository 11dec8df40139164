import { isOlder } from '../../versions.ts';

/** The first release with each behaviour, found by running sessions on the releases on either side. */
const SINCE = {
  /** An allowed command stays in the sandbox beside a deny rule. */
  denyVoidsAllow: '0.136.0',
  /** The rules of `requirements.toml` outlast a broken rules file. */
  keepsRequiredRules: '0.143.0',
  /** Any forced `rm` counts as dangerous, wherever it stands in a line, and even with no sandbox. */
  findsEveryForcedRm: '0.144.5',
  /** A word that a shell might expand, or a here-document, keeps a line from being split. */
  splitsOnlyLiterals: '0.149.0',
  /** In an untrusted project, Codex asks even about `ls`. */
  trustsNoCommand: '0.149.0',
  /** A granular policy asks about a dangerous command, whatever its switches say. */
  alwaysAsksAboutDanger: '0.168.0',
};

export type Behaviour = Record<keyof typeof SINCE, boolean>;

/** With no version, or the 0.0.0 of a build from source, it is that of the newest release. */
export function behaviourOf(version = '0.0.0'): Behaviour {
  const has = (since: string): boolean => version === '0.0.0' || !isOlder(version, since);
  return Object.fromEntries(Object.entries(SINCE).map(([name, since]) => [name, has(since)])) as Behaviour;
}
