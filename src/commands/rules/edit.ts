import { dirname } from 'node:path';
import { resolve } from '../../model/config/resolve.ts';
import type { Setup } from '../../model/config/setup.ts';
import { Failure } from '../../model/failure.ts';
import { editableFiles, removeRule, setRules } from '../../model/subjects/rules/changes.ts';
import { assertCanMatch } from '../../model/subjects/rules/dead-words.ts';
import { projectRulesFolder, userRulesFolder } from '../../model/subjects/rules/files.ts';
import { parseRules } from '../../model/subjects/rules/parse.ts';
import { type Decision, isStricter, matches, type Rule, spells } from '../../model/subjects/rules/rule.ts';
import { otherSpellings } from '../../model/subjects/rules/spellings.ts';
import { describeRemoval, describeRule, nothingToRemove, spellingsOffer } from '../../report/rules-edit.ts';
import { loadSetup } from '../../system/load.ts';
import { canAsk } from '../../system/terminal.ts';
import { printAside, type Run, type Session } from '../session.ts';
import { targetFile } from '../target.ts';
import { write } from '../write/index.ts';
import type { WriteRequest } from '../write/request.ts';
import { typedWords } from './words.ts';

/** The folders whose rules a command edits. A new rule goes in the last. */
function foldersFor(setup: Setup, { flags }: Session): string[] {
  if (!flags.project) return [userRulesFolder(setup)];
  const target = dirname(dirname(targetFile(setup, flags).path));
  const others = setup.project.folders.flatMap(({ dir }) => (dir === target ? [] : dir));
  return [...others, target].map((dir) => projectRulesFolder(setup, dir));
}

const rulesIn = (setup: Setup, folders: string[]): Rule[] =>
  editableFiles(setup, folders).flatMap((file) => parseRules(file).rules);

async function wantsSpellings({ flags }: Session, words: string[], spellings: string[][]): Promise<boolean> {
  if (spellings.length === 0 || flags.yes) return true;
  if (flags.dryRun || flags.json || !canAsk()) return false;
  printAside(spellingsOffer(words, spellings));
  const { confirm } = await import('../../prompts/ask.ts');
  return confirm('Add them too?');
}

export const setRule =
  (decision: Decision): Run =>
  async (session, args) => {
    const words = typedWords(args);
    assertCanMatch(words);
    const setup = loadSetup(session.machine);
    const folders = foldersFor(setup, session);
    const known = rulesIn(setup, folders);
    const isCovered = (command: string[]): boolean =>
      known.some((rule) => !isStricter(decision, rule.decision) && matches(rule.pattern, command));
    const spellings = decision === 'allow' ? [] : otherSpellings(words).filter((other) => !isCovered(other));
    const isWidened = await wantsSpellings(session, words, spellings);
    const commands = [words, ...(isWidened ? spellings : [])];
    const request: WriteRequest = {
      policy: { name: 'built' },
      changes: (current) => setRules(current, folders, commands, decision),
      describe: ({ before, after, updates }) =>
        describeRule(
          {
            words,
            decision,
            isNew: updates.length > 0,
            isProject: session.flags.project === true,
            replaced: rulesIn(before, folders).filter(
              (rule) => rule.decision !== decision && spells(rule.pattern, words),
            ),
            missed: isWidened ? [] : spellings,
            resolution: resolve(after),
          },
          Boolean(session.flags.dryRun || session.flags.json),
        ),
    };
    return write(session, request, setup);
  };

export const remove: Run = (session, args) => {
  const words = typedWords(args);
  const setup = loadSetup(session.machine);
  const folders = foldersFor(setup, session);
  if (!rulesIn(setup, folders).some(({ pattern }) => spells(pattern, words)))
    throw new Failure(...nothingToRemove(words, resolve(setup), session.flags.project === true));
  const request: WriteRequest = {
    policy: { name: 'built' },
    changes: (current) => removeRule(current, folders, words),
    describe: ({ after }) => describeRemoval(words, resolve(after)),
  };
  return write(session, request, setup);
};
