import { newTable, startsWith, type TomlTable, type TomlValue, valueAt } from '../../../toml/values.ts';
import { changedKeys } from '../../core/config/effect.ts';
import { isProjectFile, profileAt } from '../../core/config/files.ts';
import { resolve, resolveUpTo } from '../../core/config/resolve.ts';
import { fileAt, ownFiles, type Setup, sourceAt, withSource } from '../../core/config/setup.ts';
import { keysTouched, previewSetup, type Renaming, renamingsOf, repairedSetup } from '../../core/forms/answers.ts';
import type { Detail, Progress } from '../../core/forms/question.ts';
import { describeValue, settingAt } from '../../core/forms/setting-rows.ts';
import { APPROVAL_POLICY, APPROVALS_REVIEWER } from '../../core/keys/approval.ts';
import { SHELL_ENVIRONMENT_POLICY } from '../../core/keys/environment.ts';
import { HOOKS_KEY } from '../../core/keys/hooks.ts';
import { MCP_SERVERS } from '../../core/keys/mcp.ts';
import { MODEL_KEY, MODEL_REASONING_EFFORT } from '../../core/keys/models.ts';
import { MODEL_PROVIDER, MODEL_PROVIDERS } from '../../core/keys/providers.ts';
import { PROJECTS_KEY } from '../../core/keys/trust.ts';
import { overlayPath, shortPath, startUpPaths } from '../../core/machine.ts';
import { ACCESS_KEYS } from '../../core/sandbox/policy.ts';
import { counted, shortListOf } from '../../core/words.ts';
import { accessSummary } from '../../subjects/access/index.ts';
import { approvalSummary } from '../../subjects/approval/index.ts';
import { hookName, hooksFiles, hooksLoadedWith } from '../../subjects/hooks/index.ts';
import { describeServer } from '../../subjects/mcp/index.ts';
import { modelSummary } from '../../subjects/models/index.ts';
import { describePattern, RULE_VERBS, rulesFiles, switchedRules } from '../../subjects/rules/index.ts';
import { mendedProblems } from './problems.ts';

const MODEL_KEYS = [MODEL_KEY, MODEL_REASONING_EFFORT, MODEL_PROVIDER];

/** The most rules or hooks that one row names. The rest are only counted, and the diff shows them. */
const MAX_NAMED = 4;

/** The rules files and the `hooks.json` files whose text differs. */
export function changedSideFiles(before: Setup, after: Setup): string[] {
  const startUp = startUpPaths(after.machine);
  const files = [...after.texts.values(), ...hooksFiles(after)].filter(({ path }) => !startUp.includes(path));
  return files.flatMap(({ path, text }) => (sourceAt(before, path).text === text ? [] : path));
}

/** Maps each rule's and hook's name to its state, such as `disabled`, so that `changedKeys` can compare setups. */
function rulesAndHooks(setup: Setup): TomlTable {
  const rules = rulesFiles(resolve(setup)).flatMap(({ source }) => switchedRules(source));
  // A profile's hooks include the base config's hooks. Read the base config last, so that its state for them wins.
  const hooks = ownFiles(setup)
    .toReversed()
    .flatMap(({ path }) => hooksLoadedWith(setup, path));
  return {
    Rules: newTable(
      rules.map(({ decision, pattern, isOff }) => [
        `"${RULE_VERBS[decision]} ${describePattern(pattern)}"`,
        isOff ? 'disabled' : 'on',
      ]),
    ),
    Hooks: newTable(hooks.map((hook) => [hookName(hook), hook.state])),
  };
}

function verbFor(before: TomlValue | undefined, after: TomlValue | undefined): string {
  if (before === undefined) return 'Adds';
  if (after === undefined) return 'Removes';
  if (after === 'disabled') return 'Switches off';
  if (before === 'disabled') return 'Switches on';
  return after === 'trusted' ? 'Trusts' : 'Changes';
}

/** One row for each kind of change to rules and hooks, such as "Adds" with the names of all added rules. */
function ruleAndHookRows(start: Setup, setup: Setup): Detail[] {
  const changed = changedKeys(rulesAndHooks(start), rulesAndHooks(setup), []);
  const items = changed.map(({ key: [label = '', name = ''], before, after }) => ({
    label,
    name,
    verb: verbFor(before, after),
  }));
  return [...new Map(items.map((item) => [item.label + item.verb, item])).values()].map(({ label, verb }) => {
    const names = items.flatMap((item) => (item.label === label && item.verb === verb ? item.name : []));
    return [label, `${verb} ${shortListOf(names, names.length > MAX_NAMED ? MAX_NAMED - 1 : MAX_NAMED)}`];
  });
}

/** Describes a change to an MCP server or a model provider, such as "Removes NAME". Pass the merged configs. */
function entryWords(before: TomlTable, after: TomlTable, [table = '', name = '', inner]: string[]): string {
  const [was, is] = [before, after].map((data) => valueAt(data, [table, name]));
  if (is === undefined) return `Removes ${name}`;
  if (was === undefined) return table === MCP_SERVERS ? `New: ${describeServer(name, is)}` : `Adds ${name}`;
  const isOff = valueAt(is, ['enabled']) === false;
  if (isOff !== (valueAt(was, ['enabled']) === false)) return `Switches ${name} ${isOff ? 'off' : 'on'}`;
  return `Changes ${inner ?? 'the definition'} of ${name}`;
}

/** A row for each changed key of a config, apart from hooks. Keys with the same description share a row. */
function configRows({ context, answers }: Progress, start: Setup, setup: Setup, file: string): Detail[] {
  const changed = changedKeys(fileAt(start, file).doc.data, fileAt(setup, file).doc.data, []);
  if (changed.length === 0) return [];
  const [old, result] = [resolveUpTo(start, file), resolveUpTo(setup, file)];
  const typed = keysTouched(answers).filter((key) => key.file === file);
  const rows = changed.flatMap(({ key, after }): Detail[] => {
    const [table = '', name = ''] = key;
    if (table === HOOKS_KEY) return [];
    if (MODEL_KEYS.includes(table)) return [['Model', modelSummary(context.catalog, result)]];
    if (table === APPROVAL_POLICY || table === APPROVALS_REVIEWER) return [['Approvals', approvalSummary(result)]];
    if (table === MCP_SERVERS) return [['Servers', entryWords(old.merged, result.merged, key)]];
    if (table === MODEL_PROVIDERS) return [['Providers', entryWords(old.merged, result.merged, key)]];
    if (table === PROJECTS_KEY) return [['Trust', `${shortPath(setup.machine, name)} is ${after ?? 'forgotten'}`]];
    if (table === SHELL_ENVIRONMENT_POLICY && file === setup.user.path && isProjectFile(setup, context.file))
      return [['Access', 'Your own config gets a start-up file for the shell']];
    // If the user did not edit this key directly, the access choice wrote it, as with a cache's environment variable.
    if (ACCESS_KEYS.includes(table) || !typed.some(({ path }) => startsWith(key, path)))
      return [['Access', accessSummary(result)]];
    const setting = settingAt(key);
    return [['Settings', `${setting.label}: ${describeValue(setting, after)}`]];
  });
  return [...new Map(rows.map((row) => [row.join(), row])).values()];
}

/** Applies only the renamings of profiles, so that a renamed file is compared with its own earlier contents. */
function withRenamings(setup: Setup, renamings: readonly Renaming[]): Setup {
  return renamings.reduce((current, [from, to]) => {
    const { path, text } = fileAt(current, overlayPath(current.machine, from));
    return withSource(withSource(current, { path: overlayPath(current.machine, to), text }), { path, text: undefined });
  }, setup);
}

function mendedCount(progress: Progress): number {
  const { repair } = progress.context;
  return repair ? repair.errors.length - repair.left.length : mendedProblems(progress).length;
}

/** Describes what the answers change in plain words, with one row per change. Undone changes are not listed. */
export function describeChanges(progress: Progress): Detail[] {
  const setup = previewSetup(progress);
  const repair: Detail[] = progress.answers.repair?.repaired
    ? [['Repair', `Mends ${counted(mendedCount(progress), 'problem')}`]]
    : [];
  if (setup === repairedSetup(progress)) return repair;
  const renamings = renamingsOf(progress.answers);
  const start = withRenamings(repairedSetup(progress), renamings);
  const files = ownFiles(setup).flatMap(({ path }): Detail[] => {
    const rows = configRows(progress, start, setup, path);
    const profile = profileAt(setup, path);
    if (profile === undefined) return rows;
    const texts = rows.map(([, text]) => text);
    if (start.overlays.has(profile)) return texts.map((text) => ['Profiles', `In ${profile}: ${text}`]);
    return [['Profiles', `Adds ${profile}: ${texts.join('; ') || 'the same as your base config'}`]];
  });
  const removed = [...start.overlays.keys()].filter((name) => !setup.overlays.has(name));
  // Ignore `hooks.state` after a profile is renamed: its trust records move, but the hooks stay the same.
  const changesHooks = (path: string): boolean =>
    changedKeys(fileAt(start, path).doc.data[HOOKS_KEY], fileAt(setup, path).doc.data[HOOKS_KEY], []).some(
      ({ key }) => key[0] !== 'state' || renamings.length === 0,
    );
  const configs = ownFiles(setup).map(({ path }) => path);
  const withRulesOrHooks = [...changedSideFiles(start, setup), ...configs.filter(changesHooks)];
  const mayDiffer = withRulesOrHooks.length + renamings.length > 0;
  const named = mayDiffer ? ruleAndHookRows(repairedSetup(progress), setup) : [];
  // Add a general row for an edit that only changes a detail of a rule or hook, such as a hook's timeout.
  const unnamed = withRulesOrHooks.map((path): Detail => {
    const label = setup.texts.has(path) ? 'Rules' : 'Hooks';
    return [label, `Changes details in ${shortPath(setup.machine, path)}`];
  });
  return [
    ...repair,
    ...renamings.map(([from, to]): Detail => ['Profiles', `Renames ${from} to ${to}`]),
    ...files,
    ...removed.map((name): Detail => ['Profiles', `Removes ${name}`]),
    ...named,
    ...unnamed.filter(([label]) => !named.some(([known]) => known === label)),
  ];
}
