import { memoize } from '../../../toml/memoize.ts';
import { stringAt, stringsAt, valueAt } from '../../../toml/values.ts';
import { isProjectFile } from '../../core/config/files.ts';
import { loadedFolders, type Resolution, resolve } from '../../core/config/resolve.ts';
import { fileExists, partsOf, placeOf, type Setup, type SourceFile } from '../../core/config/setup.ts';
import { inCodexHome, pathsOn, shortPath } from '../../core/machine.ts';
import { denyRules } from '../../core/sandbox/policy.ts';
import { type Behaviour, behaviourOf } from '../../core/versions.ts';
import { listOf } from '../../core/words.ts';
import { isHarmless } from './allow-risk.ts';
import { parseRules } from './parse.ts';
import { countByDecision, nameCommands, overridingRuleFinder, RULE_VERBS, type Rule } from './rule.ts';

export interface RulesFile {
  source: SourceFile;
  layer: 'system' | 'user' | 'project' | 'requirements';
  /** Why Codex does not read the file. */
  skipped?: 'link' | 'untrusted';
}

export const userRulesFolder = ({ machine }: Setup): string => inCodexHome(machine, 'rules');

/** The rules folder that belongs to a config file. Profiles have no rules folder, so they get the user's. */
export function rulesFolderFor(setup: Setup, file: string): string {
  return isProjectFile(setup, file) ? pathsOn(setup.machine.platform).join(file, '../rules') : userRulesFolder(setup);
}

/** The rules files in a folder, in Codex's order. An unreadable folder is returned as one file with a fault. */
export function rulesFilesIn({ machine, texts, project }: Setup, folder: string): SourceFile[] {
  const { dirname } = pathsOn(machine.platform);
  const all = [...project.folders.flatMap(({ rules }) => rules), ...texts.values()];
  const inside = all.filter(({ path }) => path === folder || (dirname(path) === folder && path.endsWith('.rules')));
  const latest = new Map(inside.map((file) => [file.path, file]));
  return [...latest.values()].filter(fileExists).sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** The system's, the user's and the project's rules files, in that order, including those that Codex skips. */
export function rulesFiles(resolution: Resolution): RulesFile[] {
  const { setup } = resolution;
  const inFolder = (layer: RulesFile['layer'], folder: string, skipped?: 'untrusted'): RulesFile[] =>
    rulesFilesIn(setup, folder).map((source) => ({ source, layer, skipped: source.isLink ? 'link' : skipped }));
  const { join } = pathsOn(setup.machine.platform);
  const trusted = loadedFolders(resolution);
  return [
    ...inFolder('system', join(setup.system.path, '../rules')),
    ...inFolder('user', userRulesFolder(setup)),
    ...setup.project.folders.flatMap((folder) =>
      inFolder('project', join(folder.dir, '.codex', 'rules'), trusted.includes(folder) ? undefined : 'untrusted'),
    ),
  ];
}

/** The rules files that `doctor` checks. `doctor FILE` checks FILE even if Codex does not read its folder. */
export function checkedRulesFiles(setup: Setup): RulesFile[] {
  const files = rulesFiles(resolve(setup));
  const others = [...setup.texts.values()].filter(({ path }) => path.endsWith('.rules'));
  return files.length > 0 ? files : others.map((source) => ({ source, layer: 'user' }));
}

export function loadedRulesFiles(resolution: Resolution): SourceFile[] {
  return rulesFiles(resolution).flatMap(({ source, skipped }) => (skipped ? [] : source));
}

/** The rules in `requirements.toml`. They can only ask or forbid, and they apply even when a rules file is broken. */
export function requiredRules({ requirements }: Setup): Rule[] {
  const path = ['rules', 'prefix_rules'];
  return partsOf(requirements).flatMap((file) =>
    [valueAt(file.doc.data, path) ?? []].flat().flatMap((entry, index): Rule | [] => {
      const items = [valueAt(entry, ['pattern']) ?? []].flat();
      const pattern = items.map((item) => [stringAt(item, ['token']) ?? stringsAt(item, ['any_of'])].flat());
      const decision = stringAt(entry, ['decision']) === 'forbidden' ? 'forbidden' : 'prompt';
      const justification = stringAt(entry, ['justification']);
      return pattern.length > 0 ? { ...placeOf(file, [...path, index]), pattern, decision, justification } : [];
    }),
  );
}

export const rulesInEffect = memoize((resolution: Resolution) => {
  const files = loadedRulesFiles(resolution);
  const required = requiredRules(resolution.setup);
  const rules = ([] as Rule[]).concat(...files.map((file) => parseRules(file).rules), required);
  const broken = files.find((file) => (file.fault && !file.fault.isOurLimit) || parseRules(file).faults.length > 0);
  return {
    files,
    required,
    /** The rules of `files` and the `required` ones. */
    rules,
    /** The first file in which we find a fatal fault. Our parser misses some faults, so Codex may reject others. */
    broken,
    /** The rules that Codex obeys. While any file is broken, only the administrator's remain. */
    working: broken ? required : rules,
    overriderOf: overridingRuleFinder(rules),
    hosts: files.flatMap((file) => parseRules(file).hosts),
  };
});

/** Lists each rules file with its parsed contents, followed by `requirements.toml` if that has rules. */
export function listRules(resolution: Resolution): RulesListing[] {
  const [source, rules] = [resolution.setup.requirements, requiredRules(resolution.setup)];
  const files = rulesFiles(resolution).map((file) => ({ ...file, ...parseRules(file.source) }));
  return rules.length === 0 ? files : [...files, { source, layer: 'requirements', rules, hosts: [], computed: [] }];
}

export type RulesListing = RulesFile & Pick<ReturnType<typeof parseRules>, 'hosts' | 'computed'> & { rules: Rule[] };

/** Whether Codex keeps even allowed commands in the sandbox. It does so when the sandbox denies any path. */
export function voidsAllows({ access, setup }: Resolution, behaviour?: Behaviour): boolean {
  if (!access.sandboxed || denyRules(access).length === 0) return false;
  return (behaviour ?? behaviourOf(setup.machine.codexVersion?.())).denyVoidsAllow;
}

/** The rules in force, without overridden ones. If any rules file is broken, only the administrator's rules remain. */
function holdingRules(resolution: Resolution): Rule[] {
  const { working, overriderOf } = rulesInEffect(resolution);
  return working.filter((rule) => !overriderOf(rule));
}

/** The allow rules whose commands run outside the sandbox, where they could read a file that the sandbox hides. */
export function unsandboxedRules(resolution: Resolution): Rule[] {
  if (!resolution.access.sandboxed) return [];
  const allows = holdingRules(resolution).filter((rule) => rule.decision === 'allow' && !isHarmless(rule.pattern));
  return allows.length > 0 && voidsAllows(resolution) ? [] : allows;
}

/**
 * Describes the rules in force. `outside` names up to `limit` commands that run outside the sandbox. `summary` counts
 * the rules by decision, and adds any caveat, such as a broken file.
 */
export function describeRules(resolution: Resolution, limit: number): { outside?: string; summary?: string } {
  const { files, broken } = rulesInEffect(resolution);
  const { setup, access } = resolution;
  const holding = holdingRules(resolution);
  const allowed = access.sandboxed ? holding.filter(({ decision }) => decision === 'allow') : [];
  const isVoided = voidsAllows(resolution);

  const computing = files.filter((file) => file.fault?.isOurLimit || parseRules(file).computed.length > 0);
  const names = broken ? [] : computing.map(({ path }) => shortPath(setup.machine, path));
  const clauses = [
    countByDecision(holding, RULE_VERBS),
    broken && `${shortPath(setup.machine, broken.path)} is broken, so no rules file counts`,
    names.length > 0 &&
      `${listOf(names)} can make more, which are not listed${isVoided ? '' : ' and may leave the sandbox'}`,
    isVoided &&
      allowed.length > 0 &&
      `a deny rule voids every allow, so ${nameCommands(allowed, limit)} cannot leave the sandbox`,
  ];
  return {
    outside: !isVoided && allowed.length > 0 ? nameCommands(allowed, limit) : undefined,
    summary: clauses.filter(Boolean).join('; ') || undefined,
  };
}

/** Formats the result of `describeRules` as rows of the access summary. With no rules, it returns no rows. */
export function ruleRows(resolution: Resolution, limit = 2): [label: string, text: string][] {
  const { outside, summary } = describeRules(resolution, limit);
  const rows: [string, string][] = outside ? [['Outside', `no sandbox and no question for ${outside}`]] : [];
  return summary ? [...rows, ['Rules', summary]] : rows;
}
