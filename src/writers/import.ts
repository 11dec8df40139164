import { type Change, inFile } from '../model/core/config/change.ts';
import { resolveUpTo } from '../model/core/config/resolve.ts';
import { assertParsed, fileAt, type Setup } from '../model/core/config/setup.ts';
import { keysOfTransport, TRANSPORTS } from '../model/core/keys/mcp.ts';
import type { ImportedRule } from '../model/import/claude-rules.ts';
import type { ImportOffer } from '../model/import/gather.ts';
import { type ImportedServer, serverEdits, serverPath } from '../model/subjects/mcp/index.ts';
import {
  covers,
  DECISIONS,
  describePattern,
  isStricter,
  patternOf,
  RULE_VERBS,
  rulesIn,
  setRules,
} from '../model/subjects/rules/index.ts';
import type { Edit } from '../toml/edits.ts';
import { namesAt, sameValue, valueAt } from '../toml/values.ts';
import { makePlan } from './plan.ts';

const TRANSPORT_KEYS = TRANSPORTS.flatMap(keysOfTransport);

export const ruleName = ({ decision, words }: ImportedRule): string =>
  `${RULE_VERBS[decision]} ${describePattern(patternOf(words))}`;

/** Returns a function that compares an imported server with the server of the same name in `file`, if any. */
export function compareWithExisting(setup: Setup, file: string): (server: ImportedServer) => 'new' | 'same' | 'other' {
  const { merged } = resolveUpTo(setup, file);
  return (server) => {
    const known = valueAt(merged, serverPath(server));
    if (known === undefined) return 'new';
    const keys = [...TRANSPORTS, 'args', ...Object.keys(server.table)];
    return keys.every((key) => sameValue(valueAt(known, [key]), server.table[key])) ? 'same' : 'other';
  };
}

/** Drops imported rules that an equal or stricter rule already covers, whether existing or also imported. */
export function withNewRules(offer: ImportOffer, setup: Setup, rulesFolder: string): ImportOffer {
  const known = rulesIn(setup, [rulesFolder]).map(({ pattern, decision }) => ({ pattern, decision }));
  const rank = ({ decision, caution }: ImportedRule): number => DECISIONS.indexOf(decision) - (caution ? 0.5 : 0);
  const leftOut = [...offer.leftOut];
  const rules = new Map<string, ImportedRule>();
  for (const rule of offer.rules.toSorted((a, b) => rank(b) - rank(a))) {
    const { decision, words } = rule;
    const [pattern, identity] = [patternOf(words), JSON.stringify([decision, words])];
    const wider = known.filter((other) => covers(other.pattern, pattern) && !isStricter(decision, other.decision));
    if (wider.length === 0 && !rules.has(identity)) rules.set(identity, rule);
    if (wider.some((other) => other.decision !== decision))
      leftOut.push({ what: ruleName(rule), reason: 'a stricter rule covers it' });
    // The user may still deselect an imported allow rule, so it cannot make another rule redundant.
    if (decision !== 'allow') known.push({ pattern, decision });
  }
  return { ...offer, rules: [...rules.values()], leftOut };
}

/** Adds or replaces an MCP server. Old connection keys are commented out, not deleted: they may hold a secret. */
function replacingEdits(setup: Setup, file: string, server: ImportedServer): Edit[] {
  const path = serverPath(server);
  const old = namesAt(assertParsed(fileAt(setup, file)).doc.data, path);
  const stale = old.filter((key) => TRANSPORT_KEYS.includes(key) && server.table[key] === undefined);
  return [...serverEdits(server), ...stale.map((key): Edit => ({ op: 'commentOut', path: [...path, key] }))];
}

export function importChanges(setup: Setup, { servers, rules }: ImportOffer, file: string, rulesFolder: string) {
  const ruleChanges: Change[] = [];
  for (const decision of DECISIONS.toReversed()) {
    const commands = rules.flatMap((rule) => (rule.decision === decision ? [rule.words] : []));
    if (commands.length > 0)
      ruleChanges.push(...setRules(makePlan(setup, ruleChanges).after, [rulesFolder], commands, decision));
  }
  const edits = servers.flatMap((server) => replacingEdits(setup, file, server));
  return [...inFile(file, edits), ...ruleChanges];
}
