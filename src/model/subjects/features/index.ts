import { applyToData } from '../../../toml/edits.ts';
import { formatKey } from '../../../toml/keys.ts';
import { namesAt, stringAt, type TomlTable, valueAt } from '../../../toml/values.ts';
import type { FeatureInfo } from '../../core/catalog.ts';
import { defineCheck, extendCheck, type Setting, whereWritten } from '../../core/checks/check.ts';
import { RENAMED_KEY } from '../../core/checks/common.ts';
import type { Fix } from '../../core/checks/finding.ts';
import { commentOutFix, fixBy, moveFix } from '../../core/checks/fixes.ts';
import type { Comparison } from '../../core/config/effect.ts';
import type { ConfigFile } from '../../core/config/setup.ts';
import { type FormFile, type FormItem, listItem } from '../../core/forms/items.ts';
import type { Ask, Choice } from '../../core/forms/question.ts';
import { flagSetting, settingRow } from '../../core/forms/setting-rows.ts';
import { factsAt } from '../../core/keys/facts.ts';
import { FEATURES_KEY, isRemovedFlag, SEARCH_FLAGS, WEB_SEARCH } from '../../core/keys/features.ts';
import { HOOK_FLAGS } from '../../core/keys/hooks.ts';
import type { Subject } from '../../core/subject.ts';

/** The modes of web search, from the most restricted to the least. */
export const SEARCH_MODES = ['disabled', 'cached', 'indexed', 'live'];

/** The top-level `web_search` key decides the mode. The older feature flags count only when that key is not set. */
function webSearchMode(config: TomlTable): string {
  const isOn = (flag: string): boolean => valueAt(config, [FEATURES_KEY, flag]) === true;
  const isLive = !isOn('web_search_cached') && (isOn('web_search_request') || isOn('web_search'));
  return stringAt(config, [WEB_SEARCH]) ?? (isLive ? 'live' : 'cached');
}

const compareWebSearch: Comparison = ({ merged: was }, { merged }) => {
  const [before, after] = [webSearchMode(was), webSearchMode(merged)];
  const rank = SEARCH_MODES.indexOf(after);
  const isNoMore = before === after || (rank !== -1 && rank <= Math.max(0, SEARCH_MODES.indexOf(before)));
  return isNoMore ? [] : [{ kind: 'search', key: [WEB_SEARCH], before, after }];
};

const asSearchMode = (file: ConfigFile, from: string[], mode: string): Fix =>
  fixBy(file, { op: 'move', from, to: [WEB_SEARCH] }, { op: 'set', path: [WEB_SEARCH], value: mode });

function keepingSearchMode({ file, given, path }: Setting): Fix {
  const mode = webSearchMode(given.merged);
  const isIdle = mode === webSearchMode(applyToData(given.merged, [{ op: 'remove', path }]));
  const isInert = given.merged[WEB_SEARCH] !== undefined || (isIdle && file === given.setup.user);
  return isInert ? fixBy(file, { op: 'commentOut', path }) : asSearchMode(file, path, mode);
}

/** Reports `tools.web_search = true` or `false`, which Codex accepts but ignores. */
const SEARCH_TOOL = extendCheck(RENAMED_KEY, {
  stage: 'early',
  find: whereWritten('tools.web_search', ({ file, given, path, value }) => {
    if (typeof value !== 'boolean') return;
    const mode = value ? 'live' : 'disabled';
    const renaming = { ...asSearchMode(file, path, mode), activates: [WEB_SEARCH] };
    return {
      message: `Codex ignores tools.web_search, so web search is ${webSearchMode(given.merged)}.`,
      remedy: `The real key is ${WEB_SEARCH}, at the top level, as in ${WEB_SEARCH} = "${mode}".`,
      fixes: [given.merged[WEB_SEARCH] === undefined ? renaming : commentOutFix(file, path)],
    };
  }),
});

const DEPRECATED_FEATURE = defineCheck('deprecated-feature', 'ignored', {
  codexDoes: 'Warns at start-up',
  fixDoes: 'Renames it, keeping the effect',
  find: whereWritten(`${FEATURES_KEY}.*`, (setting) => {
    const { file, path, value } = setting;
    const [, flag = ''] = path;
    if (typeof value !== 'boolean') return;
    const message = `features.${flag} is deprecated, and Codex warns about it.`;
    if (flag === 'codex_hooks')
      return { message, remedy: 'Use features.hooks.', fixes: [moveFix(file, path, HOOK_FLAGS[0])] };
    if (!SEARCH_FLAGS.includes(flag)) return;
    return { message, remedy: `Use ${WEB_SEARCH}, at the top level.`, fixes: [keepingSearchMode(setting)] };
  }),
});

const REMOVED_FEATURE = defineCheck('removed-feature', 'advice', {
  codexDoes: 'Ignores a removed flag',
  find: whereWritten(`${FEATURES_KEY}.*`, ({ path, value }, { catalog }) => {
    if (typeof value !== 'boolean' || !isRemovedFlag(catalog, path)) return;
    return { message: `Codex has removed the flag ${formatKey(path)}.`, remedy: 'The line can go.', cause: 'removed' };
  }),
});

const OFFERED_STAGES = ['stable', 'experimental', 'under development'];

const aboutFlag = ({ name }: FeatureInfo): string | undefined => factsAt([FEATURES_KEY, name]).description;

function flagRow(scope: FormFile, back: Ask, flag: FeatureInfo): Choice {
  const setting = flagSetting(flag, scope.merged);
  const state = (valueAt(scope.merged, setting.path) ?? flag.enabled) === false ? 'off' : 'on';
  const notes = [state, flag.stage === 'stable' && aboutFlag(flag) ? undefined : flag.stage, aboutFlag(flag)];
  return { ...settingRow(setting, scope, back), label: flag.name, hint: notes.filter(Boolean).join(' · ') };
}

/** Splits the feature flags in two. A flag is `usual` if the user has set it or if it has a description. */
function flagsIn({ progress, merged }: FormFile): { usual: FeatureInfo[]; others: FeatureInfo[] } {
  const { features } = progress.context.catalog;
  const own = features.filter(({ name }) => valueAt(merged, [FEATURES_KEY, name]) !== undefined);
  const rest = OFFERED_STAGES.flatMap((stage) => features.filter((one) => one.stage === stage && !own.includes(one)));
  return { usual: [...own, ...rest.filter(aboutFlag)], others: rest.filter((flag) => !aboutFlag(flag)) };
}

export const FEATURES_ITEM: FormItem = listItem({
  key: FEATURES_KEY,
  label: 'Feature flags',
  help: factsAt([FEATURES_KEY]).description ?? '',
  value: ({ merged }) => namesAt(merged, [FEATURES_KEY]).join(', ') || 'none set',
  intro: ['Type to find the flags that Codex does not describe. Most only stage a change inside it.'],
  rows: (scope, back) => flagsIn(scope).usual.map((flag) => flagRow(scope, back, flag)),
  search: (scope, back) => () => flagsIn(scope).others.map((flag) => flagRow(scope, back, flag)),
});

export const FEATURES: Subject = {
  checks: [SEARCH_TOOL, DEPRECATED_FEATURE, REMOVED_FEATURE],
  comparisons: [compareWebSearch],
  effectWords: { search: ({ after }) => `web search is ${after}` },
};
