import { split } from 'shlex';
import { entriesAt, type TomlValue } from '../../toml/values.ts';
import { APPROVAL_POLICY } from '../core/keys/approval.ts';
import { WEB_SEARCH } from '../core/keys/features.ts';
import { DEFAULT_TOOLS_APPROVAL_MODE, DISABLED_TOOLS } from '../core/keys/mcp.ts';
import { isRealSecret, maskInside, secretsIn } from '../core/secrets/mask.ts';
import type { LeftOut } from '../subjects/mcp/index.ts';
import {
  covers,
  DEAD_WORD_REASONS,
  type Decision,
  isHarmless,
  NOT_KNOWN_HARMLESS,
  patternOf,
  whyDead,
} from '../subjects/rules/index.ts';

export interface ImportedRule {
  words: string[];
  decision: Decision;
  /** Whether Claude Code's entry allowed no further arguments. A Codex rule cannot express that limit. */
  isExact: boolean;
  /** Why this allow rule is risky, worded to follow "It …". The rule is imported only if the user selects it. */
  caution?: string;
}

const LISTS: Record<string, Decision> = { deny: 'forbidden', ask: 'prompt', allow: 'allow' };

const FILES = 'Codex has no rules for files; its access says what commands can read and write';
const OTHER_TOOLS: [RegExp, string][] = [
  [/^(Read|Edit|Write|MultiEdit|NotebookEdit|Glob|Grep|LS)\b/, FILES],
  [/^Web(Fetch|Search)\b/, `Codex has no rules for the web; see \`${WEB_SEARCH}\`, and the hosts of its access`],
  [
    /^mcp__/,
    `Codex has no rules for MCP tools; see a server's \`${DISABLED_TOOLS}\` and \`${DEFAULT_TOOLS_APPROVAL_MODE}\``,
  ],
  [/^/, 'Codex has no such tool'],
];

/** Reads the command inside an entry such as `Bash(git push:*)`. Returns the reason if no Codex rule can match it. */
function readCommand(inside: string): { words: string[]; isExact: boolean } | string {
  // Drop a final wildcard, since Codex's rules match by prefix. Keep one that follows punctuation, as in `rm /*`.
  const line = inside.trim().replace(/(:\*|(^|\s+)\*|(?<=[A-Za-z\d])\*)$/, '');
  if (line === '') return `a rule names one command; \`${APPROVAL_POLICY}\` is for all of them`;
  if (line.includes('*')) return 'a rule has no wildcards, and matches only the words that a command starts with';
  const unquoted = line.replace(/'[^']*'|"[^"$`]*"/g, 'x');
  if (/[|&;<>\n]/.test(unquoted)) return DEAD_WORD_REASONS.operator;
  if (/[$`]|(^|\s)~/.test(unquoted)) return DEAD_WORD_REASONS.expansion;
  let words: string[];
  try {
    words = split(line);
  } catch {
    return 'a quote in it is never closed';
  }
  if (/[\p{Cc}\p{Cs}]/u.test(words.join(''))) return 'it holds a control character';
  const dead = words.map(whyDead).find(Boolean);
  if (dead) return dead;
  if (secretsIn(words, ['command']).some(isRealSecret)) return 'it holds a secret';
  return { words, isExact: line === inside.trim() };
}

interface ImportedPermissions {
  rules: ImportedRule[];
  leftOut: LeftOut[];
  /** The first words of each deny or ask entry that could not be converted to a Codex rule. */
  lostLimits: string[][];
}

/** Converts Claude Code's `permissions` to Codex's rules. `isCarried` marks entries that an MCP server takes over. */
export function rulesFromClaude(
  permissions: TomlValue | undefined,
  isCarried = (_entry: string) => false,
): ImportedPermissions {
  const result: ImportedPermissions = { rules: [], leftOut: [], lostLimits: [] };
  for (const [list, entries] of entriesAt(permissions, [])) {
    const decision = Object.hasOwn(LISTS, list) ? LISTS[list] : undefined;
    if (!decision) {
      const reason = "Codex's own approvals and access decide that";
      result.leftOut.push({ what: `permissions.${maskInside(list)}`, reason });
      continue;
    }
    for (const entry of [entries].flat().map((one) => (typeof one === 'string' ? one.trim() : '(not text)'))) {
      if (decision !== 'allow' && isCarried(entry)) continue;
      const [, shell, inside = ''] = /^(Bash|PowerShell)(?:\((.*)\))?$/s.exec(entry) ?? [];
      const read = shell
        ? readCommand(shell === 'Bash' ? inside : inside.replaceAll('\\', '\\\\'))
        : (OTHER_TOOLS.find(([tool]) => tool.test(entry))?.[1] ?? '');
      if (typeof read !== 'string') {
        result.rules.push({ ...read, decision });
        continue;
      }
      const shown = shell && inside ? `${shell}(${maskInside(inside)})` : maskInside(entry);
      result.leftOut.push({ what: `${list} ${shown}`, reason: read });
      if (shell && decision !== 'allow') result.lostLimits.push(firstWords(inside));
    }
  }
  return result;
}

const firstWords = (line: string): string[] => /^([\w./-]+(\s+|$|(?=:?\*)))*/.exec(line)?.[0].match(/\S+/g) ?? [];

/** Why an allow rule is risky, if it is. `lostLimits` are the deny and ask entries that could not be imported. */
export function cautionFor({ words, isExact }: ImportedRule, lostLimits: readonly string[][]): string | undefined {
  const own = patternOf(words);
  if (!isHarmless(own)) return NOT_KNOWN_HARMLESS;
  if (isExact) return 'allowed one exact command, and a rule allows any further arguments too';
  const wasLimited = lostLimits.map(patternOf).some((limit) => covers(limit, own) || covers(own, limit));
  return wasLimited ? 'was held back by a deny or ask entry that cannot be carried over' : undefined;
}
