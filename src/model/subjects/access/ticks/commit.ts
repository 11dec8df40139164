import { profileAt } from '../../../core/config/files.ts';
import { type Resolution, resolveUpTo } from '../../../core/config/resolve.ts';
import { shortPlace } from '../../../core/machine.ts';
import {
  matchingRules,
  parsePattern,
  type Rule,
  type RuleSet,
  rulesFolderFor,
  rulesInEffect,
  rulesOfSet,
  samePattern,
  strictestRule,
  switchingSet,
} from '../../rules/index.ts';
import type { Tick, TickSite } from './tick.ts';

const WORDS = {
  id: 'commit',
  label: 'Commit without asking',
  means:
    'git add and commit run outside the sandbox, also in a line with git status or log. A line with any other command, git -C or $(…) still asks.',
  cost: "Git's hooks then run outside the sandbox, and a command can write one. That is a way out, also to what you hide.",
};

/** A command rule allows commits. The alternative, a writable `.git`, would fail in a subfolder or linked worktree. */
const COMMAND = 'git add|commit';
/** We allow these read-only commands too: models write `git commit && git status`, and each part needs a rule. */
const LOOKS = ['git status|log', 'git diff --cached|--staged'];
const COMMIT_SET: RuleSet = { ...WORDS, decision: 'allow', commands: [COMMAND, ...LOOKS] };

/** The strictest command rule that matches `git commit`, if any. */
export function ruleForCommits(resolution: Resolution): Rule | undefined {
  return strictestRule(matchingRules(rulesInEffect(resolution).rules, ['git', 'commit']));
}

export const isCommitRule = ({ pattern }: Rule): boolean =>
  COMMIT_SET.commands.some((command) => samePattern(pattern, parsePattern(command)));

const isOverlay = ({ setup, file }: TickSite): boolean => profileAt(setup, file) !== undefined;

function isOn(site: TickSite): boolean {
  const rules = isOverlay(site) ? [] : rulesOfSet(site.setup, rulesFolderFor(site.setup, site.file), COMMIT_SET);
  return rules.some(({ pattern }) => samePattern(pattern, parsePattern(COMMAND)));
}

export const COMMIT_TICK: Tick = {
  ...WORDS,
  flag: 'allow',
  read: (site) => (isOn(site) ? [WORDS.id] : []),
  // Switching this option off also removes partial leftovers, such as a rule that now allows only `git add`.
  write: (site, words) => {
    const { setup, file } = site;
    const folder = rulesFolderFor(setup, file);
    const isWhole = isOn(site) && rulesOfSet(setup, folder, COMMIT_SET).length === COMMIT_SET.commands.length;
    if (isOverlay(site) || (words.length > 0 && isWhole)) return [];
    return switchingSet(setup, folder, COMMIT_SET, words.length > 0);
  },
  conflicts: (site, { hide, deny }) => {
    const rule = ruleForCommits(resolveUpTo(site.setup, site.file));
    return [
      [
        isOverlay(site),
        'Commits are allowed by a rule, and Codex has no rules for one profile alone.',
        'Run `codex-setup init --allow commit` to allow them with every profile.',
      ],
      [
        rule !== undefined && rule.decision !== 'allow',
        `Commits cannot go unasked: ${rule && shortPlace(site.setup.machine, rule)} has a stricter rule for them, which wins.`,
        'Remove that rule first. `codex-setup rules test -- git commit` shows it.',
      ],
      [
        hide.includes('env-files') || deny.length > 0,
        'Commits cannot go unasked while a file is denied, as .env files are when hidden: Codex then ignores allow rules.',
        'Give up one of the two. Hiding the home folder denies no file.',
      ],
    ];
  },
};
