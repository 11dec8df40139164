import { isTable, type TomlValue, valueAt } from '../../../toml/values.ts';
import { GRANULAR_SWITCHES, type GranularSwitch } from '../keys/approval.ts';
import { listOf } from '../words.ts';

/** The kinds of request that Codex asks the user about under this `approval_policy`. It refuses the other kinds. */
export function askedAbout(policy: TomlValue): GranularSwitch[] {
  if (policy === 'never') return [];
  return GRANULAR_SWITCHES.filter(({ key }) => !isTable(policy) || valueAt(policy, ['granular', key]) === true);
}

/** Replaces the retired approval policy `on-failure` with `on-request`, as Codex does. */
export function normalPolicy(policy: TomlValue): TomlValue {
  return policy === 'on-failure' ? 'on-request' : policy;
}

export function asksLess(before: TomlValue, after: TomlValue): boolean {
  if (before === 'untrusted') return after !== 'untrusted';
  const stillAsked = askedAbout(after);
  return askedAbout(before).some((kind) => !stillAsked.includes(kind));
}

/** Describes an approval policy in words that follow "Codex asks", such as "when a command needs more access". */
export function describeApproval(policy: TomlValue): string {
  if (policy === 'untrusted') return 'before any command that is not known to be safe';
  if (normalPolicy(policy) === 'on-request') return 'when a command needs more access';
  if (policy !== 'never' && !isTable(policy)) return 'by a policy that it does not accept';
  const asked = askedAbout(policy).map(({ phrase }) => phrase);
  return asked.length === 0 ? 'nothing: what the sandbox blocks just fails' : `only about ${listOf(asked)}`;
}

/** Like `describeApproval`, but also says if a model answers in the user's place. */
export function describeAsking({ policy, automatic }: { policy: TomlValue; automatic: boolean }): string {
  return `${automatic && askedAbout(policy).length > 0 ? 'a reviewing model ' : ''}${describeApproval(policy)}`;
}

/** The approval policy as one word, short enough for a table cell. */
export function policyName(policy: TomlValue): string {
  return typeof policy === 'string' ? policy : 'granular';
}
