import { findingMessage, type Message } from '../model/core/checks/finding.ts';
import { resolve } from '../model/core/config/resolve.ts';
import { assertParsed } from '../model/core/config/setup.ts';
import { Failure } from '../model/core/failure.ts';
import { shellWords } from '../model/core/forms/input.ts';
import { listOf } from '../model/core/words.ts';
import type { Risk } from '../model/engine/review.ts';
import {
  assertCanMatch,
  brokenRules,
  type Decision,
  foldersBeside,
  isHarmless,
  isStricter,
  listRules,
  loadedRulesFiles,
  matchesCommand,
  matchesExactly,
  otherSpellings,
  parseRules,
  patternOf,
  quotedWords,
  type Rule,
  removeRules,
  rulesIn,
  secretsInCommand,
  setRules,
  typedLine,
} from '../model/subjects/rules/index.ts';
import { indented } from '../report/line.ts';
import { effectOfRule, listingJson, listingLines, outcomeJson, outcomeLines, remainingRules } from '../report/rules.ts';
import { judgeLine, parseWithCodex } from '../system/codex/rules.ts';
import { askCodex } from '../system/codex/run.ts';
import { loadSetup } from '../system/load.ts';
import { askYesNo, isInteractive, print, printAside, printJson, printMessages, type Run } from './shared/session.ts';
import { resolveLaunch, targetFile } from './shared/target.ts';
import { write } from './write/index.ts';

/** The words that a rule matches, from the command's arguments. A single argument is split as a shell would. */
const typedWords = (args: string[]): string[] => (args.length > 1 ? args : shellWords(args[0] ?? ''));

const printWarning = (message: string): void => printMessages(undefined, [{ severity: 'warning', message }]);

/** Offers to extend a rule to the other ways of typing its command, such as `-f` for `--force`. */
function offerSpellings(words: string[], spellings: string[]): Promise<boolean> {
  printAside([`A rule goes by words in order, so one for ${quotedWords(words)} misses:`, ...indented(spellings)]);
  return askYesNo('Add them too?');
}

const GUARD_RAIL =
  'This is a guard rail, not a boundary: it misses the same command with its words in another order, with a redirect or a variable, or inside a script.';

function risksOf(words: string[], decision: Decision, known: Rule[]): Risk[] {
  const loosened = known.filter((rule) => isStricter(rule.decision, decision) && matchesExactly(rule.pattern, words));
  const risks = loosened.map((rule): Risk => ({ kind: 'replaced-rule', rule }));
  if (decision === 'allow' && !isHarmless(patternOf(words))) risks.unshift({ kind: 'wide-allow', words });
  if (secretsInCommand(words).length > 0) risks.push({ kind: 'secret-in-rule' });
  return risks;
}

export const setRule =
  (decision: Decision): Run =>
  async (session, args) => {
    const { machine, flags } = session;
    const words = typedWords(args);
    assertCanMatch(words);
    const setup = loadSetup(machine);
    const folders = foldersBeside(setup, targetFile(setup, flags).path);
    const known = rulesIn(setup, folders);
    const isCovered = (command: string[]): boolean =>
      known.some((rule) => !isStricter(decision, rule.decision) && matchesCommand(rule.pattern, command));
    const spellings = decision === 'allow' ? [] : otherSpellings(words).filter((other) => !isCovered(other));
    const named = spellings.map(quotedWords);
    const canAsk = isInteractive(flags) && !flags.json;
    const addsSpellings = named.length === 0 || flags.yes || (canAsk && (await offerSpellings(words, named)));
    const notes = [
      ...(addsSpellings ? [] : [`It misses ${listOf(named)}. With --yes those are added too.`]),
      ...(decision === 'allow' ? [] : [GUARD_RAIL]),
    ];
    return write(session, setup, {
      policy: { name: 'built' },
      changes: (current) => setRules(current, folders, addsSpellings ? [words, ...spellings] : [words], decision),
      describe: ({ before, after, updates }) => {
        const effect = effectOfRule(words, decision, flags.project === true, resolve(after));
        return {
          risks: risksOf(words, decision, rulesIn(before, folders)),
          // A dry run and `--json` print no summary, so give the rule's effect as a note there.
          notes: flags.dryRun || flags.json ? [effect, ...notes] : notes,
          summary: updates.length > 0 ? [effect] : ['That rule is there already.', effect],
        };
      },
    });
  };

export const deleteRule: Run = (session, args) => {
  const words = typedWords(args);
  const setup = loadSetup(session.machine);
  const folders = foldersBeside(setup, targetFile(setup, session.flags).path);
  if (!rulesIn(setup, folders).some(({ pattern }) => matchesExactly(pattern, words))) {
    const { project } = session.flags;
    const hint = `\`codex-setup rules list\` shows them all${project ? '' : ", and --project edits the project's"}.`;
    const message = `${project ? 'The project has' : 'You have'} no rule for exactly ${quotedWords(words)}.`;
    throw new Failure(message, [...remainingRules(words, resolve(setup)), hint].join(' '));
  }
  return write(session, setup, {
    policy: { name: 'built' },
    changes: (current) => removeRules(current, folders, [words]),
    describe: ({ after }) => ({ notes: remainingRules(words, resolve(after)) }),
  });
};

export const showRules: Run = async (session) => {
  const { machine, flags } = session;
  const resolution = resolveLaunch(session);
  const listing = listRules(resolution).filter(({ layer }) => !flags.project || layer === 'project');
  const loaded = loadedRulesFiles(resolution);
  // Starting Codex is slow, so ask it to parse only the rules files that have unusual syntax.
  const unusual = loaded.filter((file) => parseRules(file).isUnusual);
  const answer = unusual.length > 0 ? await parseWithCodex(unusual) : { faults: [] };
  const errors = [
    ...loaded.flatMap(({ path, fault }) => (fault ? { ...fault, place: { file: path } } : [])),
    ...('faults' in answer ? answer.faults.map((fault) => findingMessage(brokenRules(fault))) : []),
  ].map((error): Message => ({ ...error, severity: 'error' }));
  if (flags.json) printJson(listingJson(listing, resolution, errors.length > 0));
  else print(listingLines(listing, resolution));
  printMessages(machine, errors);
  if ('reason' in answer) printWarning(`Codex's check did not run: ${answer.reason}.`);
  return errors.length > 0 ? 1 : 0;
};

export const testRules: Run = async (session, args) => {
  const { machine, flags } = session;
  const text = typedLine(args, 'rules test -- git push');
  const resolution = resolveLaunch(session);
  for (const file of [resolution.setup.requirements, ...loadedRulesFiles(resolution)]) assertParsed(file);
  const answer = await askCodex((codex) => judgeLine(text, resolution, codex));
  const outcome = 'state' in answer ? await judgeLine(text, resolution, answer) : answer;
  const { fault, unchecked } = outcome;
  if (flags.json) printJson(outcomeJson(outcome));
  else print(outcomeLines(outcome, resolution));
  if (fault) printMessages(machine, [findingMessage(brokenRules(fault))]);
  if (unchecked)
    printWarning(`Codex's check did not run: ${unchecked.reason}. Only rules that are written out were applied.`);
  if (machine.platform === 'win32')
    printWarning('The line was read as bash reads it. PowerShell may split it otherwise.');
  return fault ? 1 : 0;
};
