import { split } from 'shlex';
import { entriesAt, type TomlValue } from '../../toml/values.ts';
import { APPROVAL_POLICY } from '../core/keys/approval.ts';
import { isRealSecret, maskInside, secretsIn } from '../core/secrets/mask.ts';
import type { LeftOut } from '../subjects/mcp/index.ts';
import { covers, type Decision, isHarmless, NOT_KNOWN_HARMLESS, patternOf, whyDead } from '../subjects/rules/index.ts';

export interface ImportedRule {
  words: string[];
  decision: Decision;
  /** Whether Claude Code's entry allowed no further arguments. A Codex rule cannot express that limit. */
  isExact: boolean;
  /** Why this allow rule is risky, worded to follow "It …". The rule is imported only if the user selects it. */
  caution?: string;
}

const LISTS: Record<string, Decision> = { deny: 'forbidden', ask: 'prompt', allow: 'allow' };

const NO_COMMAND = "Codex has rules only for commands; its access and each server's own settings decide the rest";

/** Parses the `git push:*` in `Bash(git push:*)`. If no Codex rule can express it, returns the reason as a string. */
function readCommand(inside: string): { words: string[]; isExact: boolean } | string {
  // Drop a final wildcard, since Codex's rules match by prefix. Keep one that follows punctuation, as in `rm /*`.
  const line = inside.trim().replace(/(:\*|(^|\s+)\*|(?<=[A-Za-z\d])\*)$/, '');
  if (line === '') return `a rule names one command; \`${APPROVAL_POLICY}\` is for all of them`;
  const unquoted = line.replace(/'[^']*'|"[^"$`]*"/g, 'x');
  if (line.includes('*') || /[|&;<>\n$`]|(^|\s)~/.test(unquoted))
    return 'a rule is the plain words that a command starts with: no wildcards, pipe, redirect, `~` or variable';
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

/**
 * Converts Claude Code's `permissions` to rules. `isCarried` says whether an entry is imported as part of an MCP
 * server's settings instead.
 */
export function rulesFromClaude(permissions: TomlValue | undefined, isCarried: (entry: string) => boolean) {
  const rules: ImportedRule[] = [];
  const leftOut: LeftOut[] = [];
  /** The first words of each deny or ask entry that could not be converted to a Codex rule. */
  const lostLimits: string[][] = [];
  for (const [list, entries] of entriesAt(permissions, [])) {
    const decision = Object.hasOwn(LISTS, list) ? LISTS[list] : undefined;
    if (!decision) {
      leftOut.push({ what: `permissions.${maskInside(list)}`, reason: "Codex's own approvals and access decide that" });
      continue;
    }
    for (const entry of [entries].flat().map((one) => (typeof one === 'string' ? one.trim() : '(not text)'))) {
      if (decision !== 'allow' && isCarried(entry)) continue;
      const [, shell, inside = ''] = /^(Bash|PowerShell)(?:\((.*)\))?$/s.exec(entry) ?? [];
      const read = shell ? readCommand(shell === 'Bash' ? inside : inside.replaceAll('\\', '\\\\')) : NO_COMMAND;
      if (typeof read !== 'string') {
        rules.push({ ...read, decision });
        continue;
      }
      const shown = shell && inside ? `${shell}(${maskInside(inside)})` : maskInside(entry);
      leftOut.push({ what: `${list} ${shown}`, reason: read });
      if (shell && decision !== 'allow') lostLimits.push(firstWords(inside));
    }
  }
  return { rules, leftOut, lostLimits };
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
