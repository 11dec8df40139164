import type { Resolution } from '../../config/resolve.ts';
import type { SourceFile } from '../../config/setup.ts';
import { type RulesFile, type RulesLayer, rulesFiles, rulesInEffect, voidsAllows } from './files.ts';
import { type HostRule, parseRules } from './parse.ts';
import { overriderAmong, type Rule } from './rule.ts';

export interface ListedRule extends Rule {
  overriddenBy?: Rule;
  /** It is an allow that a deny rule keeps in the sandbox. */
  isVoided: boolean;
}

export interface RulesListing extends Pick<RulesFile, 'skipped'> {
  path: string;
  source: SourceFile;
  layer: RulesLayer | 'requirements';
  rules: ListedRule[];
  hosts: HostRule[];
  /** The lines whose rules cannot be listed. */
  computed: number[];
}

/** Each file's rules, with whatever takes away their effect. */
export function listRules(resolution: Resolution): RulesListing[] {
  const { rules, required } = rulesInEffect(resolution);
  const overriderOf = overriderAmong(rules);
  const isVoiding = voidsAllows(resolution);
  const listed = (rule: Rule): ListedRule => ({
    ...rule,
    overriddenBy: overriderOf(rule),
    isVoided: isVoiding && rule.decision === 'allow',
  });
  const files = rulesFiles(resolution).map((file): RulesListing => {
    const parsed = parseRules(file.source);
    return { ...file, path: file.source.path, ...parsed, rules: parsed.rules.map(listed) };
  });
  if (required.length === 0) return files;
  const source = resolution.setup.requirements;
  return [
    ...files,
    { path: source.path, source, layer: 'requirements', rules: required.map(listed), hosts: [], computed: [] },
  ];
}
