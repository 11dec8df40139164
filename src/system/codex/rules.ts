import { join } from 'node:path';
import type { SourceFile } from '../../model/core/config/setup.ts';
import type { Place } from '../../model/core/failure.ts';
import { maskInside } from '../../model/core/secrets/mask.ts';
import type { Unchecked } from '../../model/core/verdict.ts';
import { type Decision, ruleWithWrongExample } from '../../model/subjects/rules/index.ts';
import { attempt } from '../errors.ts';
import { askCodex, type Codex, mapConcurrently, NoAnswer, runCodex, UNEXPECTED_ANSWER } from './run.ts';
import { putFile, withScratch } from './scratch.ts';

/** Why Codex rejects a rules file. */
export interface RulesFault extends Place {
  cause: string;
}

export interface RuleMatch {
  matchedPrefix: string[];
  decision: Decision;
  justification?: string;
}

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
export function evaluateRules(
  codex: Codex,
  files: readonly SourceFile[],
  commands: readonly (readonly string[])[],
): Promise<RuleMatch[][] | RulesFault> {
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

/** `execpolicy check` needs a command, even when we only want to know whether the files parse. */
const ANY_COMMAND = [['true']];

/** Finds the first error in each rules file. Codex stops at one bad file, so it is run again on the later files. */
async function faultsIn(codex: Codex, files: readonly SourceFile[]): Promise<RulesFault[]> {
  const answer = files.length === 0 ? [] : await evaluateRules(codex, files, ANY_COMMAND);
  if (Array.isArray(answer)) return [];
  return [answer, ...(await faultsIn(codex, files.slice(files.findIndex(({ path }) => path === answer.file) + 1)))];
}

export function parseWithCodex(
  files: readonly SourceFile[],
): Promise<{ version: string; faults: RulesFault[] } | Unchecked> {
  const readable = files.filter(({ text }) => text !== undefined);
  return askCodex(async (codex) => ({ version: codex.version, faults: await faultsIn(codex, readable) }));
}
