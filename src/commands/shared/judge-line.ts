import type { Resolution } from '../../model/core/config/resolve.ts';
import { UsageFailure } from '../../model/core/failure.ts';
import type { Unchecked } from '../../model/core/verdict.ts';
import { behaviourOf } from '../../model/core/versions.ts';
import {
  type LinePart,
  matchesExactly,
  matchingRules,
  outcomeOfLine,
  patternOf,
  programName,
  type Rule,
  type RuleOutcome,
  readShellLine,
  rulesInEffect,
  type ShellLine,
  shellLine,
  strictestRule,
  tracedCopies,
  tracedPlace,
} from '../../model/subjects/rules/index.ts';
import { evaluateRules, type RuleMatch, type RulesFault } from '../../system/codex/rules.ts';
import type { Codex } from '../../system/codex/run.ts';
import { loginShell } from '../../system/host.ts';

interface LineJudgement {
  line: ShellLine;
  parts: LinePart[];
  outcome: RuleOutcome;
  /** The fault in a rules file, if there is one. Codex then drops every rules file. */
  fault?: RulesFault;
  /** Why Codex could not be asked. The judgement then covers only the rules that our own parser can read. */
  unchecked?: Unchecked;
}

/** Takes the strictest of the `matches` that Codex reported, and finds the file and line of its rule. */
async function ruleBehind(codex: Codex, launch: Resolution, words: string[], matches: RuleMatch[]): Promise<Rule[]> {
  const { files, rules, required } = rulesInEffect(launch);
  const top = strictestRule(
    matches.map((match, index) => ({ ...match, index, file: '', pattern: patternOf(match.matchedPrefix) })),
  );
  if (!top) return [];
  const { index, pattern, matchedPrefix, decision, justification } = top;
  const plain = rules.find(
    (rule) => rule.decision === decision && matchesExactly(rule.pattern, matchedPrefix) && !required.includes(rule),
  );
  if (plain) return [plain];
  // A loop or function made the matching rule, so its line number is unknown. Ask Codex about copies of the rules files
  // in which each rule gives its line number.
  const answer = await evaluateRules(codex, tracedCopies(files), [words]);
  const place = tracedPlace(files, Array.isArray(answer) ? answer[0]?.[index]?.justification : undefined);
  return [{ file: files[0]?.path ?? '', ...place, pattern, decision, justification }];
}

/** Picks the rule that Codex obeys. A rule for the program's full path wins over any rule for its bare name. */
function deciding(fromFiles: Rule[], required: Rule[], words: string[]): Rule | undefined {
  const all = [...matchingRules(required, words), ...fromFiles];
  const [program = ''] = words;
  const byPath = program === programName(program) ? [] : all.filter(({ pattern }) => pattern[0]?.includes(program));
  return strictestRule(byPath.length > 0 ? byPath : all);
}

/** Works out whether Codex would run, ask about or refuse a shell line, according to the command rules. */
export async function judgeLine(
  text: string,
  resolution: Resolution,
  codex: Codex | Unchecked,
): Promise<LineJudgement> {
  const behaviour = behaviourOf('state' in codex ? undefined : codex.version);
  const effect = rulesInEffect(resolution);
  const line = readShellLine(text, loginShell(), resolution, behaviour);
  const judged = (fromFiles: Rule[][], fault?: RulesFault): LineJudgement => {
    const required = fault && !behaviour.keepsRequiredRules ? [] : effect.required;
    const parts = line.commands.map((words, index) => ({
      words,
      rule: deciding(fromFiles[index] ?? [], required, words),
    }));
    return { line, parts, fault, outcome: outcomeOfLine(line, parts, resolution, behaviour) };
  };
  if (effect.files.length === 0) return judged([]);
  if ('state' in codex) {
    const fault = effect.broken && { file: effect.broken.path, cause: 'it cannot be parsed.' };
    const found = fault ? [] : line.commands.map((words) => matchingRules(effect.rules, words));
    return { ...judged(found, fault), unchecked: codex };
  }
  const answer = await evaluateRules(codex, effect.files, line.commands);
  if (!Array.isArray(answer)) return judged([], answer);
  return judged(
    await Promise.all(line.commands.map((words, index) => ruleBehind(codex, resolution, words, answer[index] ?? []))),
  );
}

/** Joins a command's arguments into a shell line. A single argument is already a shell line. */
export function typedLine(args: readonly string[], example: string): string {
  const line = args.length === 1 ? (args[0] ?? '') : shellLine(args);
  if (line.trim() === '') throw new UsageFailure('The command is empty.', `Try \`codex-setup ${example}\`.`);
  return line;
}
