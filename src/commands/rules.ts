import { dirname } from 'node:path';
import { split } from 'shlex';
import { findingMessage, type Message } from '../model/core/checks/finding.ts';
import { type Resolution, resolve } from '../model/core/config/resolve.ts';
import { assertParsed, type Setup } from '../model/core/config/setup.ts';
import { Failure, UsageFailure } from '../model/core/failure.ts';
import { maskInside } from '../model/core/secrets/mask.ts';
import { listOf } from '../model/core/words.ts';
import type { Risk } from '../model/engine/review.ts';
import {
  assertCanMatch,
  brokenRules,
  type Decision,
  isHarmless,
  isStricter,
  listRules,
  loadedRulesFiles,
  maskedPattern,
  matchesCommand,
  matchesExactly,
  otherSpellings,
  parseRules,
  patternOf,
  projectRulesFolder,
  quotedWords,
  type Rule,
  type RulesListing,
  removeRules,
  rulesIn,
  rulesInEffect,
  secretsInCommand,
  setRules,
  userRulesFolder,
  voidsAllows,
} from '../model/subjects/rules/index.ts';
import { indented } from '../report/line.ts';
import { effectOfRule, judgementLines, listingLines, remainingRules } from '../report/rules.ts';
import { parseWithCodex } from '../system/codex/rules.ts';
import { askCodex } from '../system/codex/run.ts';
import { attempt } from '../system/errors.ts';
import { loadSetup } from '../system/load.ts';
import { judgeLine, typedLine } from './shared/judge-line.ts';
import {
  askYesNo,
  type Flags,
  isInteractive,
  print,
  printAside,
  printJson,
  printMessages,
  type Run,
} from './shared/session.ts';
import { resolveLaunch, targetFile } from './shared/target.ts';
import { write } from './write/index.ts';

const EXAMPLE = 'Give the plain words that the command starts with, as in `-- git push`.';

/** The words that a rule matches, from the command's arguments. A single argument is split as a shell would. */
function typedWords(args: readonly string[]): string[] {
  const words = args.length === 1 ? attempt(() => split(args[0] ?? '')) : [...args];
  if (!words) throw new UsageFailure('A quote in that command is never closed.', EXAMPLE);
  if (words.length === 0) throw new UsageFailure('The command is empty.', EXAMPLE);
  return words;
}

/** The folders of rules files that may be edited. A new rule goes in the last folder. */
function foldersFor(setup: Setup, flags: Flags): string[] {
  if (!flags.project) return [userRulesFolder(setup)];
  const target = dirname(dirname(targetFile(setup, flags).path));
  const others = setup.project.folders.flatMap(({ dir }) => (dir === target ? [] : dir));
  return [...others, target].map((dir) => projectRulesFolder(setup, dir));
}

const printWarning = (message: string): void => printMessages(undefined, [{ severity: 'warning', message }]);

/** Offers to extend a rule to the other ways of typing its command, such as `-f` for `--force`. */
async function wantsSpellings(flags: Flags, words: string[], spellings: string[][]): Promise<boolean> {
  if (spellings.length === 0 || flags.yes) return true;
  if (flags.json || !isInteractive(flags)) return false;
  printAside([
    `A rule goes by words in order, so one for ${quotedWords(words)} misses:`,
    ...indented(spellings.map(quotedWords)),
  ]);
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
    const folders = foldersFor(setup, flags);
    const known = rulesIn(setup, folders);
    const isCovered = (command: string[]): boolean =>
      known.some((rule) => !isStricter(decision, rule.decision) && matchesCommand(rule.pattern, command));
    const spellings = decision === 'allow' ? [] : otherSpellings(words).filter((other) => !isCovered(other));
    const addsSpellings = await wantsSpellings(flags, words, spellings);
    const notes = [
      ...(addsSpellings ? [] : [`It misses ${listOf(spellings.map(quotedWords))}. With --yes those are added too.`]),
      ...(decision === 'allow' ? [] : [GUARD_RAIL]),
    ];
    return write(session, setup, {
      policy: { name: 'built' },
      changes: (current) => setRules(current, folders, addsSpellings ? [words, ...spellings] : [words], decision),
      describe: ({ before, after, updates }) => {
        const effect = effectOfRule(words, decision, flags.project === true, resolve(after));
        return {
          risks: risksOf(words, decision, rulesIn(before, folders)),
          // A dry run and `--json` print no summary.
          notes: flags.dryRun || flags.json ? [effect, ...notes] : notes,
          summary: updates.length > 0 ? [effect] : ['That rule is there already.', effect],
        };
      },
    });
  };

export const deleteRule: Run = (session, args) => {
  const words = typedWords(args);
  const setup = loadSetup(session.machine);
  const folders = foldersFor(setup, session.flags);
  if (!rulesIn(setup, folders).some(({ pattern }) => matchesExactly(pattern, words))) {
    const { project } = session.flags;
    const hint = `\`codex-setup rules list\` shows them all${project ? '' : ", and --project edits the project's"}.`;
    throw new Failure(
      `${project ? 'The project has' : 'You have'} no rule for exactly ${quotedWords(words)}.`,
      [...remainingRules(words, resolve(setup)), hint].join(' '),
    );
  }
  return write(session, setup, {
    policy: { name: 'built' },
    changes: (current) => removeRules(current, folders, [words]),
    describe: ({ after }) => ({ notes: remainingRules(words, resolve(after)) }),
  });
};

const placeJson = (rule?: Rule) => ({ file: rule?.file ?? null, line: rule?.line ?? null });

function listingJson(listing: RulesListing[], resolution: Resolution, isDropped: boolean): object {
  const { overriderOf } = rulesInEffect(resolution);
  const isVoiding = voidsAllows(resolution);
  const isLoaded = ({ skipped, layer }: RulesListing): boolean => !skipped && (!isDropped || layer === 'requirements');
  return {
    files: listing.map((listed) => {
      const { source, layer, skipped, computed } = listed;
      return { file: source.path, layer, loaded: isLoaded(listed), skipped, computed };
    }),
    rules: listing.flatMap((listed) =>
      listed.rules.map((rule) => ({
        pattern: maskedPattern(rule.pattern).map((words) => (words.length === 1 ? words[0] : words)),
        decision: rule.decision,
        justification: rule.justification && maskInside(rule.justification),
        ...placeJson(rule),
        layer: listed.layer,
        inEffect: isLoaded(listed) && !overriderOf(rule) && !(isVoiding && rule.decision === 'allow'),
      })),
    ),
    hosts: listing.flatMap(({ hosts }) => hosts),
  };
}

export const showRules: Run = async (session) => {
  const { machine, flags } = session;
  const resolution = resolveLaunch(session);
  const listing = listRules(resolution).filter(({ layer }) => !flags.project || layer === 'project');
  const loaded = listing.filter(({ skipped, layer }) => !skipped && layer !== 'requirements');
  // Starting Codex is slow, so ask it to parse only the rules files that have unusual syntax.
  const unusual = loaded.flatMap(({ source }) => (parseRules(source).isUnusual ? source : []));
  const answer = unusual.length > 0 ? await parseWithCodex(unusual) : { faults: [] };
  const errors = [
    ...loaded.flatMap(({ source: { path, fault } }) => (fault ? { ...fault, place: { file: path } } : [])),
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
  const judgement = 'state' in answer ? await judgeLine(text, resolution, answer) : answer;
  const { outcome, parts, line, fault, unchecked } = judgement;
  const { decision, sandboxed, rule, cause } = outcome;
  if (flags.json) {
    const commands = parts.map((part) => ({
      words: maskedPattern(patternOf(part.words)).flat(),
      decision: part.rule?.decision ?? 'none',
      ...placeJson(part.rule),
    }));
    printJson({ decision, sandboxed, ...placeJson(rule), cause, split: line.obstacle === undefined, commands });
  } else print(judgementLines(judgement, resolution));
  if (fault) printMessages(machine, [findingMessage(brokenRules(fault))]);
  if (unchecked)
    printWarning(`Codex's check did not run: ${unchecked.reason}. Only rules that are written out were applied.`);
  if (machine.platform === 'win32')
    printWarning('The line was read as bash reads it. PowerShell may split it otherwise.');
  return fault ? 1 : 0;
};
