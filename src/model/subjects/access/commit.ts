import type { FileChange } from '../../config/change.ts';
import { profileAt } from '../../config/files.ts';
import type { Resolution } from '../../config/resolve.ts';
import type { Setup } from '../../config/setup.ts';
import { rulesInEffect } from '../rules/files.ts';
import { matching, parsePattern, type Rule, samePattern, strictest } from '../rules/rule.ts';
import { type RuleSet, rulesFolderFor, rulesOfSet, switchingSet } from '../rules/sets.ts';
import { TICKS } from './ticks.ts';

/** A write grant on `.git` would not do: it misses the repository from a subfolder and from a linked worktree. */
const COMMAND = 'git add|commit';

const COMMIT_SET: RuleSet = { id: 'commit', ...TICKS.commit, decision: 'allow', commands: [COMMAND] };

/** The rule that decides `git commit`. */
export function ruleForCommits(resolution: Resolution): Rule | undefined {
  return strictest(matching(rulesInEffect(resolution).rules, ['git', 'commit']));
}

/** Whether the whole tick stands for `file`. A profile has no rules of its own. */
export function allowsCommits(setup: Setup, file: string): boolean {
  const rules = profileAt(setup, file) === undefined ? rulesOfSet(setup, rulesFolderFor(setup, file), COMMIT_SET) : [];
  return rules.some(({ pattern }) => samePattern(pattern, parsePattern(COMMAND)));
}

/** Without the tick, no part of its rule stays, such as the `git add` that `rules forbid -- git commit` leaves. */
export function commitChanges(setup: Setup, file: string, allows: boolean): FileChange[] {
  if (profileAt(setup, file) !== undefined || (allows && allowsCommits(setup, file))) return [];
  return switchingSet(setup, rulesFolderFor(setup, file), COMMIT_SET, allows);
}
