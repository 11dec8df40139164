import { join } from 'node:path';
import type { Resolution } from '../../model/core/config/resolve.ts';
import type { SourceFile } from '../../model/core/config/setup.ts';
import type { Place } from '../../model/core/failure.ts';
import { maskInside } from '../../model/core/secrets/mask.ts';
import type { Unchecked } from '../../model/core/verdict.ts';
import { behaviourOf } from '../../model/core/versions.ts';
import {
  decidingRule,
  matchesExactly,
  matchingRules,
  outcomeOfLine,
  patternOf,
  type Rule,
  type RuleOutcome,
  readShellLine,
  rulesInEffect,
  ruleWithWrongExample,
  strictestRule,
  tracedCopy,
} from '../../model/subjects/rules/index.ts';
import { attempt } from '../errors.ts';
import { loginShell } from '../host.ts';
import { askCodex, type Codex, mapConcurrently, NoAnswer, runCodex, UNEXPECTED_ANSWER } from './run.ts';
import { putFile, withScratch } from './scratch.ts';

/** Why Codex rejects a rules file. */
export type RulesFault = Place & { cause: string };

type RuleMatch = Omit<Rule, 'file' | 'pattern'> & { matchedPrefix: string[] };

function faultIn(stderr: string, files: readonly SourceFile[]): RulesFault {
  const file = files[Number(/^Error: failed to parse policy at (\d+)\.rules/m.exec(stderr)?.[1])];
  if (!file) throw new NoAnswer(UNEXPECTED_ANSWER);
  const line = Number(/^ *--> \d+\.rules:(\d+)/m.exec(stderr)?.[1]) || undefined;
  if (line === undefined && /^ *(expected (every )?example|invalid example)/m.test(stderr)) {
    const cause = 'a rule fails one of its own `match` or `not_match` examples.';
    return { file: file.path, line: ruleWithWrongExample(file)?.line, cause };
  }
  const said = /^ *(?:starlark error: )?error: (.*)/m.exec(stderr) ?? /^Caused by:\s*(.*)/m.exec(stderr);
  // Drop the long list of expected tokens that older releases of Codex add to the message.
  const cause = (said?.[1] ?? 'it cannot be parsed').replace(/( here)?, expected one of .*/, '');
  return { file: file.path, line, cause: maskInside(cause.replace(/(?<![.?])$/, '.')) };
}

/** Asks Codex which rules match each command, using copies of the rules files. No command is run. */
function evaluate(codex: Codex, files: SourceFile[], commands: string[][]): Promise<RuleMatch[][] | RulesFault> {
  return withScratch(async (scratch) => {
    const copies = files.flatMap(({ text = '' }, index) => {
      putFile(join(scratch.cwd, `${index}.rules`), text);
      return ['--rules', `${index}.rules`];
    });
    const check = ['execpolicy', 'check', ...copies, '--resolve-host-executables', '--'];
    const outputs = await mapConcurrently(commands, (words) => runCodex(codex.command, [...check, ...words], scratch));
    const failed = outputs.find(({ exitCode }) => exitCode !== 0);
    if (failed) return faultIn(failed.stderr, files);
    return outputs.map(({ stdout }) => {
      const found: { prefixRuleMatch?: RuleMatch }[] | undefined = attempt(() => JSON.parse(stdout).matchedRules);
      if (!Array.isArray(found)) throw new NoAnswer(UNEXPECTED_ANSWER);
      return found.flatMap(({ prefixRuleMatch }) => prefixRuleMatch ?? []);
    });
  });
}

/** Finds the first error in each rules file. Codex stops at one bad file, so it is run again on the later files. */
async function faultsIn(codex: Codex, files: SourceFile[]): Promise<RulesFault[]> {
  // `execpolicy check` needs a command, even when we only want to know whether the files parse.
  const answer = files.length === 0 ? [] : await evaluate(codex, files, [['true']]);
  if (Array.isArray(answer)) return [];
  return [answer, ...(await faultsIn(codex, files.slice(files.findIndex(({ path }) => path === answer.file) + 1)))];
}

export function parseWithCodex(files: SourceFile[]): Promise<{ version: string; faults: RulesFault[] } | Unchecked> {
  const readable = files.filter(({ text }) => text !== undefined);
  return askCodex(async (codex) => ({ version: codex.version, faults: await faultsIn(codex, readable) }));
}

interface LineJudgement extends RuleOutcome {
  /** The fault in a rules file, if there is one. Codex then drops every rules file. */
  fault?: RulesFault;
  /** Why Codex could not be asked. If set, the result covers only the rules that our own parser can read. */
  unchecked?: Unchecked;
}

/** Finds the file and line of the strictest rule among the `matches` that Codex reported. */
async function ruleBehind(codex: Codex, launch: Resolution, words: string[], matches: RuleMatch[]): Promise<Rule[]> {
  const { files, rules, required } = rulesInEffect(launch);
  const file = files[0]?.path ?? '';
  const matching = matches.map((match) => ({ ...match, file, pattern: patternOf(match.matchedPrefix) }));
  const top = strictestRule(matching);
  if (!top) return [];
  const isTop = (rule: Rule) => rule.decision === top.decision && matchesExactly(rule.pattern, top.matchedPrefix);
  const plain = rules.find((rule) => isTop(rule) && !required.includes(rule));
  if (plain) return [plain];
  // Our parser misses rules made by a loop or a function. To locate such a rule, copy the files and write each rule's
  // file and line into its `justification`. Codex then reports that text back for the rule that matches.
  const answer = await evaluate(codex, files.map(tracedCopy), [words]);
  const traced = Array.isArray(answer) ? answer[0]?.[matching.indexOf(top)] : undefined;
  return [{ ...top, ...attempt((): Place => JSON.parse(traced?.justification ?? '')) }];
}

/** Works out whether Codex would run, ask about or refuse a shell line, according to the command rules. */
export async function judgeLine(text: string, launch: Resolution, codex: Codex | Unchecked): Promise<LineJudgement> {
  const behaviour = behaviourOf('state' in codex ? undefined : codex.version);
  const effect = rulesInEffect(launch);
  const line = readShellLine(text, loginShell(), launch, behaviour);
  const judged = (fromFiles: Rule[][], fault?: RulesFault): LineJudgement => {
    const required = fault && !behaviour.keepsRequiredRules ? [] : effect.required;
    const ruleFor = (words: string[], index: number) => decidingRule(fromFiles[index] ?? [], required, words);
    return { ...outcomeOfLine(line, ruleFor, launch, behaviour), fault };
  };
  if (effect.files.length === 0) return judged([]);
  if ('state' in codex) {
    const fault = effect.broken && { file: effect.broken.path, cause: 'it cannot be parsed.' };
    const found = fault ? [] : line.commands.map((words) => matchingRules(effect.rules, words));
    return { ...judged(found, fault), unchecked: codex };
  }
  const answer = await evaluate(codex, effect.files, line.commands);
  if (!Array.isArray(answer)) return judged([], answer);
  const found = line.commands.map((words, index) => ruleBehind(codex, launch, words, answer[index] ?? []));
  return judged(await Promise.all(found));
}
