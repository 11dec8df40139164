import type { FileChange } from '../../config/change.ts';
import { isProjectFile, profileAt } from '../../config/files.ts';
import type { Resolution } from '../../config/resolve.ts';
import { type Setup, type SourceFile, sourceAt } from '../../config/setup.ts';
import { pathsOn } from '../../paths.ts';
import { formatRule, removal, spliced, withLines } from '../rules/edit.ts';
import { filesIn, rulesInEffect, userRulesFolder } from '../rules/files.ts';
import { type PlainRule, parseRules } from '../rules/parse.ts';
import { matching, type Rule, samePattern, strictest } from '../rules/rule.ts';

/** A write grant on `.git` would not do: it misses the repository from a subfolder and from a linked worktree. */
const PATTERN = [['git'], ['add', 'commit']];

/** A file of its own, so that taking the tick away touches no rule of the user's. */
function rulesFileFor(setup: Setup, file: string): SourceFile {
  const { join } = pathsOn(setup.machine.platform);
  const folder = isProjectFile(setup, file) ? join(file, '../rules') : userRulesFolder(setup);
  const path = join(folder, 'commit.rules');
  return filesIn(setup, folder).find((known) => known.path === path) ?? sourceAt(setup, path);
}

function commitRuleIn(source: SourceFile): PlainRule | undefined {
  if (source.text === undefined) return undefined;
  return parseRules(source).rules.find(
    ({ pattern, decision }) => decision === 'allow' && samePattern(pattern, PATTERN),
  );
}

/** The rule that decides `git commit`. */
export function ruleForCommits(resolution: Resolution): Rule | undefined {
  return strictest(matching(rulesInEffect(resolution).rules, ['git', 'commit']));
}

/** Whether the tick stands for `file`. A profile has no rules of its own. */
export function allowsCommits(setup: Setup, file: string): boolean {
  return profileAt(setup, file) === undefined && commitRuleIn(rulesFileFor(setup, file)) !== undefined;
}

export function commitChanges(setup: Setup, file: string, allows: boolean): FileChange[] {
  if (profileAt(setup, file) !== undefined || allows === allowsCommits(setup, file)) return [];
  const source = rulesFileFor(setup, file);
  const [rule, old = ''] = [commitRuleIn(source), source.text];
  const text = rule ? spliced(old, [removal(old, rule)]) : withLines(old, [formatRule(PATTERN, 'allow')]);
  return [{ op: 'write', file: source.path, text: text === '' ? undefined : text }];
}
