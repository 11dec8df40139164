import { namesAt, valueAt } from '../../../toml/values.ts';
import type { FeatureInfo } from '../../core/catalog.ts';
import { type FormFile, type FormItem, listItem } from '../../core/forms/items.ts';
import type { Ask, Choice } from '../../core/forms/question.ts';
import { flagSetting, settingRow } from '../../core/forms/setting-rows.ts';
import { factsAt } from '../../core/keys/facts.ts';
import { FEATURES_KEY } from '../../core/keys/features.ts';

const OFFERED_STAGES = ['stable', 'experimental', 'under development'];

const aboutFlag = ({ name }: FeatureInfo): string | undefined => factsAt([FEATURES_KEY, name]).description;

function flagRow(scope: FormFile, back: Ask, flag: FeatureInfo): Choice {
  const setting = flagSetting(flag, scope.merged);
  const state = (valueAt(scope.merged, setting.path) ?? flag.enabled) === false ? 'off' : 'on';
  const notes = [state, flag.stage === 'stable' && aboutFlag(flag) ? undefined : flag.stage, aboutFlag(flag)];
  return { ...settingRow(setting, scope, back), label: flag.name, hint: notes.filter(Boolean).join(' · ') };
}

/** Splits the feature flags into the usual ones (set by the user, or described by us) and Codex's internal ones. */
function flagsIn({ progress, merged }: FormFile): { usual: FeatureInfo[]; others: FeatureInfo[] } {
  const { features } = progress.context.catalog;
  const own = features.filter(({ name }) => valueAt(merged, [FEATURES_KEY, name]) !== undefined);
  const rest = OFFERED_STAGES.flatMap((stage) =>
    features.filter((flag) => flag.stage === stage && !own.includes(flag)),
  );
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
