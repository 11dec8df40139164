import { type Machine, shortPath, shortPlace } from '../model/paths.ts';
import type { ListedRule, RulesListing } from '../model/subjects/rules/listing.ts';
import { describePattern, VERBS } from '../model/subjects/rules/words.ts';
import { listOf } from '../model/words.ts';
import { bad, bold, dim, indented, type Line, type Span, table, warn } from './line.ts';

const SKIPPED = {
  link: 'not loaded: it is a symbolic link',
  untrusted: 'not loaded: the project is not trusted',
};

const TONES = { allow: warn, prompt: (text: string): Span => text, forbidden: bad };
const MAX_COMPUTED_LINES = 5;

function ruleRow({ line, decision, pattern, overriddenBy }: ListedRule, machine: Machine): Span[] {
  const remark = overriddenBy ? `  (overridden by ${shortPlace(machine, overriddenBy)})` : '';
  return [dim(String(line ?? '')), TONES[decision](VERBS[decision]), describePattern(pattern) + remark];
}

function fileLines({ path, layer, skipped, rules, hosts, computed }: RulesListing, machine: Machine): Line[] {
  const rows = [
    ...rules.map((rule) => ruleRow(rule, machine)),
    ...hosts.map(({ line, decision, host }) => [dim(String(line)), decision, `the host ${host}`]),
  ];
  const lines = [
    ...computed.slice(0, MAX_COMPUTED_LINES).map(String),
    ...(computed.length > MAX_COMPUTED_LINES ? ['more'] : []),
  ];
  const computes = `It computes more, at line${lines.length > 1 ? 's' : ''} ${listOf(lines)}. \`rules test\` applies those rules too.`;
  return [
    [bold(shortPath(machine, path)), dim(`  ${layer}`), ...(skipped ? [warn(`, ${SKIPPED[skipped]}`)] : [])],
    ...indented([
      ...table(rows),
      ...(computed.length > 0 ? [warn(computes)] : rows.length === 0 ? [dim('no rules')] : []),
    ]),
    '',
  ];
}

export function listingLines(listing: readonly RulesListing[], machine: Machine): Line[] {
  if (listing.length === 0) return ['No command rules. `codex-setup rules --help` shows how to add one.'];
  const isVoided = listing.some(({ rules }) => rules.some((rule) => rule.isVoided));
  return [
    ...listing.flatMap((file) => fileLines(file, machine)),
    isVoided
      ? warn(
          'Your access has a deny rule, so an allowed command stays in the sandbox, and fails there with no question.',
        )
      : dim('An allowed command runs outside the sandbox, unasked. The strictest match wins.'),
  ];
}
