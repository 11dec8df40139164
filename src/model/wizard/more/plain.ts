import { isTable, stringsAt, type TomlValue, valueAt } from '../../../toml/values.ts';
import { setOrRemove } from '../../config/change.ts';
import { forbidden } from '../../config/requirements.ts';
import { shapeAt } from '../../config/schema.ts';
import type { Setting } from '../../settings.ts';
import { type Ask, type Choice, listFrom, type Question } from '../question.ts';
import { optional, positiveInteger } from './input.ts';
import { type FormFile, type Item, scoped, textQuestion } from './scope.ts';

function describe({ options, unset }: Setting, value: TomlValue | undefined): string {
  if (value === undefined) return `default: ${unset}`;
  return options?.find((option) => option.value === value)?.label ?? ([value].flat().join(', ') || 'none');
}

function askSetting(setting: Setting, path: string[], scope: FormFile, back: Ask): Question {
  const { label, help, options, key } = setting;
  const own = valueAt(scope.own, path);
  const save = (value: TomlValue | undefined): ReturnType<FormFile['edit']> =>
    scope.edit([setOrRemove(path, value)], back);
  if (!options) {
    const isList = shapeAt(path)?.type === 'array';
    const shown = stringsAt(scope.own, path);
    const read = (text: string): TomlValue => (isList ? listFrom(text, shown) : positiveInteger(text));
    const intro = `${help} ${isList ? 'Separate them with commas. ' : ''}Leave it empty to set no key.`;
    return textQuestion(
      label,
      intro,
      (text) => save(optional(text, read)),
      isList ? shown.join(', ') : String(own ?? ''),
    );
  }
  const inherited = valueAt(scope.below, path);
  const rows = options.map(
    ({ value, label: words }): Choice => ({
      id: String(value),
      label: words,
      details: () => [['Sets', `${key} = ${JSON.stringify(value)}`]],
      unavailable: forbidden(scope.setup, path, value),
      choose: () => save(value),
    }),
  );
  const unset =
    inherited === undefined ? `Codex default: ${setting.unset}` : `As inherited: ${describe(setting, inherited)}`;
  const isOffered = own === undefined || options.some(({ value }) => value === own);
  const keep: Choice[] = isOffered ? [] : [{ id: String(own), label: `Keep "${own}"`, choose: () => ({ next: back }) }];
  return {
    kind: 'choice',
    id: key,
    title: label,
    intro: [help],
    initial: String(own ?? 'no key'),
    options: [
      ...keep,
      { id: 'no key', label: unset, details: () => [['Sets', 'no key']], choose: () => save(undefined) },
      ...rows,
    ],
  };
}

export function settingItem(setting: Setting): Item {
  const path = setting.key.split('.');
  return {
    ...setting,
    value: ({ merged }) => describe(setting, valueAt(merged, path)),
    ask: (scope, back) => askSetting(setting, path, scope, back),
  };
}

const ON_OR_OFF = [
  { value: true, label: 'On' },
  { value: false, label: 'Off' },
];

function askFeatures(scope: FormFile, back: Ask): Question {
  const again = scoped((later) => askFeatures(later, back));
  const stages = ['stable', 'experimental', 'under development'];
  const { features } = scope.progress.context.catalog;
  const offered = stages.flatMap((stage) => features.filter((feature) => feature.stage === stage));
  return {
    kind: 'choice',
    id: 'features',
    title: 'Feature flags',
    searchable: true,
    initial: '',
    options: offered.map(({ name, stage, enabled }): Choice => {
      // Some flags have grown into a table, whose other keys must survive.
      const key = isTable(valueAt(scope.merged, ['features', name])) ? `features.${name}.enabled` : `features.${name}`;
      const item = settingItem({
        key,
        group: '',
        label: name,
        help: `Codex calls this flag "${stage}".`,
        unset: enabled ? 'on' : 'off',
        options: ON_OR_OFF,
      });
      return {
        id: name,
        label: name,
        hint: `${item.value(scope)} · ${stage}`,
        choose: () => ({ next: scoped((later) => item.ask(later, again)) }),
      };
    }),
  };
}

export const FEATURES: Item = {
  key: 'features',
  group: 'Codex',
  label: 'Feature flags',
  help: 'The switches that the installed Codex has.',
  value: ({ merged }) => Object.keys(isTable(merged.features) ? merged.features : {}).join(', ') || 'none set',
  ask: askFeatures,
};
