import { counted, listOf } from '../model/core/words.ts';
import type { ImportOffer } from '../model/import/gather.ts';
import { type LeftOut, serverNotes } from '../model/subjects/mcp/index.ts';
import { isHarmless, MATCHED_BY_NAME, maskedPattern, patternOf, quotedWords } from '../model/subjects/rules/index.ts';
import { dim, indented, type Line } from './line.ts';

/** Lists what an import left out, grouped by reason. */
export function leftOutLines(leftOut: readonly LeftOut[]): Line[] {
  const reasons = [...new Set(leftOut.map(({ reason }) => reason))];
  const rows = reasons.flatMap((reason): Line[] => [
    [...new Set(leftOut.flatMap((one) => (one.reason === reason ? one.what : [])))].join(', '),
    ['  ', dim(reason)],
  ]);
  return rows.length > 0 ? ['Not carried over:', ...indented(rows), ''] : [];
}

export function importNotes({ servers, rules }: ImportOffer): string[] {
  const widened = rules.flatMap(({ words, isExact }) => (isExact ? quotedWords(words) : []));
  const ofRules = widened.length > 0 ? [`Unlike in Claude Code, further arguments also match ${listOf(widened)}.`] : [];
  const ofServers = servers.flatMap((server) => serverNotes(server).map((note) => `${server.name} ${note}.`));
  const allows = rules.some(({ decision, words }) => decision === 'allow' && !isHarmless(patternOf(words)));
  return [...ofServers, ...ofRules, ...(allows ? [`An allow rule names a program. ${MATCHED_BY_NAME}`] : [])];
}

export function importSummary({ servers, rules }: ImportOffer): Line[] {
  const counts = Object.entries({ 'MCP server': servers.length, rule: rules.length });
  const parts = counts.flatMap(([noun, count]) => (count > 0 ? counted(count, noun) : []));
  const offer = servers.length > 0 ? ['`codex-setup mcp test` shows whether each server starts.'] : [];
  return parts.length > 0 ? [`Imported ${listOf(parts)}.`, ...offer] : [];
}

export const importJson = ({ servers, rules, leftOut }: ImportOffer): object => ({
  servers: servers.map(({ name, variables }) => ({ name, variables })),
  rules: rules.map(({ words, decision }) => ({ words: maskedPattern([words]).flat(), decision })),
  leftOut,
});
