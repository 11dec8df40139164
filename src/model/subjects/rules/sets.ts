import type { FileChange } from '../../core/config/change.ts';
import { resolveUpTo } from '../../core/config/resolve.ts';
import { type Setup, type SourceFile, sourceAt } from '../../core/config/setup.ts';
import { previewSetup, startingSetup } from '../../core/forms/answers.ts';
import { type Ask, type Choice, goTo, type Progress } from '../../core/forms/question.ts';
import { pathsOn, shortPath } from '../../core/machine.ts';
import { counted } from '../../core/words.ts';
import { GITHUB_READS, missingHostExecutables } from './allow-risk.ts';
import { formatRule, rulesFileToWrite, withLines, withoutRules } from './changes.ts';
import { rulesFilesIn, rulesFolderFor, rulesInEffect } from './files.ts';
import { type PlainRule, parseRules } from './parse.ts';
import { covers, type Decision, type Pattern, parsePattern } from './rule.ts';

/** A ready-made set of rules that is switched on and off as a whole. It is saved in the file `<id>.rules`. */
export interface RuleSet {
  id: string;
  label: string;
  means: string;
  cost: string;
  decision: Decision;
  /** Patterns such as `git add|commit`. At most one word may have `|`, or else `rules remove` cannot edit the rule. */
  commands: string[];
}

export const RULE_SETS: readonly RuleSet[] = [
  {
    id: 'careful',
    label: 'Ask before anything destructive or public',
    means: 'Pushes, hard resets, rm -r, sudo, publishing a package, posting on GitHub, and changing infrastructure.',
    cost: 'A guard rail: it misses a command in a script, or with a redirect, a variable or a ~. With "Never ask" these are refused.',
    decision: 'prompt',
    commands: [
      // Ask about every push, since a rule for `git push --force` would miss a `--force` at the end of the line.
      'git push|clean|filter-branch|filter-repo',
      'git reset --hard',
      'git checkout -f|--force|--|.',
      'git branch -D',
      'git stash drop|clear',
      'rm -r|-R|-rf|-fr|-Rf|--recursive',
      'sudo|doas',
      'npm|pnpm|yarn|bun|cargo|poetry|uv publish',
      'npm unpublish',
      'twine upload',
      'gem|docker|podman push',
      'docker system|volume prune',
      'gh pr create|merge|close|comment|review',
      'gh issue create|close|comment|delete',
      'gh release create|upload|delete',
      'gh repo create|edit|delete',
      'gh gist create',
      'terraform apply|destroy',
      'kubectl apply|delete',
    ],
  },
  {
    id: 'github',
    label: 'Look at GitHub without asking',
    means: 'The gh commands that only read: view, list, diff, checks and search. Not gh api, which can also write.',
    cost: 'They run outside the sandbox with your login, so Codex can read your private repositories. A deny rule keeps them inside.',
    decision: 'allow',
    commands: GITHUB_READS,
  },
];

export const patternsOf = ({ commands }: RuleSet): Pattern[] => commands.map(parsePattern);

const fileOf = (setup: Setup, folder: string, { id }: RuleSet): SourceFile =>
  sourceAt(setup, pathsOn(setup.machine.platform).join(folder, `${id}.rules`));

/** The set's rules that exist in `folder`. A rule counts even if the user cut `add|commit` down to `add`. */
export function rulesOfSet(setup: Setup, folder: string, set: RuleSet): PlainRule[] {
  const [file, patterns] = [fileOf(setup, folder, set), patternsOf(set)];
  return (file.isLink ? [] : parseRules(file).rules).filter(
    ({ pattern, decision }) =>
      decision === set.decision && patterns.some((own) => own.length === pattern.length && covers(own, pattern)),
  );
}

/** The ids of the sets that are on in a folder. */
export function ruleSetsIn(setup: Setup, folder: string): string[] {
  return RULE_SETS.flatMap((set) => (rulesOfSet(setup, folder, set).length > 0 ? set.id : []));
}

/** Removes a set's rules from a folder and then, if `isOn`, writes the whole set again. */
export function switchingSet(setup: Setup, folder: string, set: RuleSet, isOn: boolean): FileChange[] {
  const old = rulesOfSet(setup, folder, set);
  if (!isOn && old.length === 0) return [];
  const { path, text = '' } = isOn ? rulesFileToWrite(setup, folder, `${set.id}.rules`) : fileOf(setup, folder, set);
  const patterns = patternsOf(set);
  const others = rulesFilesIn(setup, folder).filter((file) => file.path !== path);
  const head = [
    `# codex-setup: ${set.label}`,
    ...(set.decision === 'allow' ? missingHostExecutables(patterns, others) : []),
  ];
  const rest = withoutRules(text, old)
    .split(/(?<=\n)/)
    .filter((line) => !head.includes(line.trimEnd()))
    .join('');
  const lines = isOn ? [...head, ...patterns.map((pattern) => formatRule(pattern, set.decision))] : [];
  return [{ op: 'write', file: path, text: withLines(rest, lines) || undefined }];
}

/** The changes that leave exactly the `wanted` sets on. A set that is already on keeps the user's edits. */
export function ruleSetChanges(setup: Setup, folder: string, wanted: readonly string[]): FileChange[] {
  return RULE_SETS.flatMap((set) => {
    const isOn = wanted.includes(set.id);
    return isOn && rulesOfSet(setup, folder, set).length > 0 ? [] : switchingSet(setup, folder, set, isOn);
  });
}

const folderOf = ({ context }: Progress): string => rulesFolderFor(context.setup, context.file);

const ticked = (progress: Progress): string[] =>
  progress.answers.ruleSets ?? ruleSetsIn(startingSetup(progress), folderOf(progress));

/** How many rule sets are on, as in "2 sets of rules". Empty when none is. */
export function describeRuleSets(progress: Progress): string {
  const { length } = ticked(progress);
  return length === 0 ? '' : counted(length, 'set of rules', 'sets of rules');
}

export function askRuleSets(back: Ask): Ask {
  return (progress) => {
    const { context, answers } = progress;
    const folder = shortPath(context.setup.machine, folderOf(progress));
    return {
      kind: 'switches',
      id: 'rule sets',
      title: 'Which commands get rules of their own?',
      intro: [`They go in ${folder}. \`codex-setup rules\` edits single rules.`],
      initial: ticked(progress),
      options: RULE_SETS.map(({ id, label, means, cost }) => ({
        id,
        label,
        details: () => Object.entries({ Means: means, Cost: cost }),
      })),
      answer: (ruleSets) => {
        // The result is unused. If the rules cannot be written, this call throws while the user can still go back.
        ruleSetChanges(startingSetup(progress), folderOf(progress), ruleSets);
        return { answers: { ...answers, ruleSets }, next: back };
      },
    };
  };
}

/** The row in the wizard's approvals step that opens the rule sets. */
export function ruleSetsRow(progress: Progress, back: Ask): Choice {
  const { length } = rulesInEffect(resolveUpTo(previewSetup(progress), progress.context.file)).rules;
  return goTo('rules', 'Rules for particular commands…', askRuleSets(back), {
    hint: length > 0 ? `you have ${counted(length, 'rule')}` : 'none yet',
    opens: true,
    details: () => [['Means', 'Ask before anything destructive or public, or look at GitHub without asking.']],
  });
}
