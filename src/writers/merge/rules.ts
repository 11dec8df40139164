import {
  DECISIONS,
  describePattern,
  isStricter,
  parseRules,
  type Rule,
  ruleRemoval,
  strictestRule,
  withLines,
  withoutRules,
} from '../../model/subjects/rules/index.ts';
import { eachVersion, type Judge, type MergedText, mergeLines, splitLines } from './lines.ts';

/** Splits a rules file into lines, but keeps a multi-line rule whole, so that a merge cannot mix two rules' lines. */
function piecesOf(text: string): string[] {
  const { rules } = parseRules({ path: '', text });
  let at = 0;
  const pieces = rules.flatMap((rule) => {
    const { start, end } = ruleRemoval(text, rule);
    const between = splitLines(text.slice(at, start));
    at = end;
    return [...between, text.slice(start, end)];
  });
  return [...pieces, ...splitLines(text.slice(at))];
}

const isCode = (piece: string): boolean =>
  parseRules({ path: '', text: piece }).rules.length === 0 && !/^\s*(#|$)/.test(piece);

type WrittenRule = Rule & { source: string };

const patternId = ({ pattern }: Rule): string => JSON.stringify(pattern);

function rulesByPattern(text: string): Map<string, WrittenRule[]> {
  const found = new Map<string, WrittenRule[]>();
  for (const rule of parseRules({ path: '', text }).rules) {
    const written = { ...rule, source: text.slice(rule.start, rule.end) };
    found.set(patternId(rule), [...(found.get(patternId(rule)) ?? []), written]);
  }
  return found;
}

/** Edits a rules file so that each command pattern in `wanted` has exactly the decisions listed there. */
function withRules(text: string, wanted: ReadonlyMap<string, WrittenRule[]>): string {
  const missing = new Set([...wanted.values()].flat());
  const surplus = parseRules({ path: '', text }).rules.filter((rule) => {
    const listed = wanted.get(patternId(rule));
    const twin = listed?.find((other) => missing.has(other) && other.decision === rule.decision);
    return twin ? !missing.delete(twin) : listed !== undefined;
  });
  const added = [...missing].flatMap(({ source }) => source.split(/\r?\n/));
  return withLines(withoutRules(text, surplus), added);
}

const decisionsOf = (rules: Rule[]): string | undefined =>
  DECISIONS.filter((decision) => rules.some((rule) => rule.decision === decision)).join() || undefined;

/**
 * Merges an exported rules file into the local one. The text is first merged line by line, which keeps comments and
 * other code. Then each command's decision, such as `allow`, is merged on its own. A stricter exported rule wins.
 */
export function mergeRules(known: string | undefined, own: string, theirs: string, judge: Judge): MergedText {
  const [ownPieces, theirPieces] = [piecesOf(own), piecesOf(theirs)];
  const isShared = (piece: string): boolean =>
    ownPieces.includes(piece) && (/^\w+\(.*\)\s*$/.test(piece) || !isCode(piece));
  const texts = [known ?? theirPieces.filter(isShared).join(''), own, theirs] as const;
  const lines = mergeLines(
    [piecesOf(texts[0]), ownPieces, theirPieces],
    (shared) => shared.some(isCode),
    () => judge(undefined, texts),
  );
  const sides = eachVersion(texts, rulesByPattern);
  const [wanted, open] = [new Map<string, WrittenRule[]>(), new Map<string, WrittenRule[]>()];
  for (const [id, [first]] of new Map([...sides[0], ...sides[2]])) {
    const versions = eachVersion(sides, (rules) => rules.get(id) ?? []);
    const [old, mine, coming] = versions;
    const tightens = isStricter(strictestRule(coming)?.decision ?? 'allow', strictestRule(mine)?.decision ?? 'allow');
    const decisions = eachVersion(versions, decisionsOf);
    const isRestored = tightens && decisions[0] === decisions[2];
    const side = isRestored ? 'theirs' : judge(describePattern(first?.pattern ?? []), decisions);
    wanted.set(id, side === 'theirs' || tightens ? coming : mine);
    if (side === 'open' && !tightens) open.set(id, old);
  }
  return { text: withRules(lines.text, wanted), base: withRules(lines.base, open) };
}
