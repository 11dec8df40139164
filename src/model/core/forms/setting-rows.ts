import { formatKey } from '../../../toml/keys.ts';
import { isTable, stringsAt, type TomlTable, type TomlValue, valueAt } from '../../../toml/values.ts';
import { formatValue } from '../../../toml/write/format.ts';
import { type FeatureInfo, SNAPSHOT_CATALOG } from '../catalog.ts';
import { describeShape } from '../checks/bad-values.ts';
import { setOrRemove } from '../config/change.ts';
import { whyForbidden } from '../config/requirements.ts';
import { resolve } from '../config/resolve.ts';
import { setChanges, typedValue } from '../config/set.ts';
import { type ConfigFile, placeOf } from '../config/setup.ts';
import { UsageFailure } from '../failure.ts';
import { factsAt } from '../keys/facts.ts';
import { FEATURES_KEY, flagAt, isRemovedFlag, whyIdleFlag } from '../keys/features.ts';
import type { SettingOption } from '../keys/row.ts';
import { shortPlace } from '../machine.ts';
import { allowedWords, alternativesOf, fits, type Shape, shapeAt } from '../schema.ts';
import { MASK, maskValue } from '../secrets/mask.ts';
import { isOlder } from '../versions.ts';
import { listOf } from '../words.ts';
import { commandLine, commandWords, ifAnswered, variableName, withoutSecret } from './input.ts';
import { type FormFile, type FormItem, itemRow } from './items.ts';
import { type Ask, type Choice, type Detail, goTo, type Move, type Question, splitAtCommas } from './question.ts';
import { askForm, type FormStep, type Values } from './run.ts';

const ON_OR_OFF: SettingOption[] = [
  { value: true, label: 'On' },
  { value: false, label: 'Off' },
];

/** The fixed choices for a key. Undefined if the key also takes free text or numbers, which must be typed. */
function closedOptions(path: string[], shape: Shape): SettingOption[] | undefined {
  const kinds = alternativesOf(shape).filter(({ type }) => type !== 'table');
  if (!kinds.every((kind) => kind.type === 'boolean' || (kind.type === 'string' && kind.values))) return undefined;
  const words = allowedWords(shape).filter((word) => !factsAt(path).retiredValues?.has(word));
  const switches = kinds.some(({ type }) => type === 'boolean') ? ON_OR_OFF : [];
  return kinds.length > 0 ? [...words.map((word) => ({ value: word, label: word })), ...switches] : undefined;
}

/** A key with the label, type and choices that screens and prompts show for it. */
interface Setting {
  key: string;
  path: string[];
  shape: Shape;
  label: string;
  help: string;
  /** Codex's default, in words. */
  unset?: string;
  /** The values to choose from. If undefined, the user types the value. */
  options?: SettingOption[];
}

/** Builds the label and choices for a key. A key that `model/core/keys` lacks gets them from Codex's schema. */
export function settingAt(path: string[]): Setting {
  const shape = shapeAt(path) ?? { type: 'any' };
  const key = formatKey(path);
  const { label = key, description: help = '', options, unset, unsetLabel } = factsAt(path);
  const usual = unsetLabel ?? (typeof unset === 'boolean' ? (unset ? 'on' : 'off') : unset?.toString());
  const newer = allowedWords(shape).filter((word) => !options?.some(({ value }) => value === word));
  const offered = options?.concat(newer.map((value) => ({ value, label: value, isRecent: true })));
  return { key, path, shape, label, help, unset: usual, options: offered ?? closedOptions(path, shape) };
}

/** A setting's value in a few words, with its secrets masked. */
export function describeValue(setting: Setting, value: TomlValue | undefined): string {
  if (value === undefined) return setting.unset ? `default: ${setting.unset}` : 'not set';
  const word = (item: TomlValue): string => (typeof item === 'string' ? item : formatValue(item));
  const label = setting.options?.find((option) => option.value === value)?.label;
  return label ?? ([maskValue(setting.path, value)].flat().map(word).join(', ') || 'none');
}

export function flagSetting({ name, enabled }: FeatureInfo, config: TomlTable): Setting {
  // If the feature flag is a table of options, edit only its `enabled` key, so that the other options survive.
  const path = [FEATURES_KEY, name, ...(isTable(valueAt(config, [FEATURES_KEY, name])) ? ['enabled'] : [])];
  return { ...settingAt(path), unset: enabled ? 'on' : 'off', options: ON_OR_OFF };
}

function describeType({ path, shape, options }: Setting): string {
  const values = options?.map(({ value }) => formatValue(value));
  return values ? listOf(values, 'or') : describeShape(path, shape);
}

/** Lists the `file:line` of every loaded config file and profile that sets the key, with the edited file first. */
function placesOf({ setup, file }: FormFile, path: string[]): string {
  const files = new Set<ConfigFile>([...resolve(setup).layers.map((layer) => layer.file), ...setup.overlays.values()]);
  const places = [...files].flatMap((one) => (valueAt(one.doc.data, path) === undefined ? [] : placeOf(one, path)));
  const named = places.toSorted((a, b) => Number(b.file === file) - Number(a.file === file));
  return listOf(named.map((place) => shortPlace(setup.machine, place))) || 'no file';
}

function save(scope: FormFile, path: string[], value: TomlValue | undefined, back: Ask): Move {
  const { setup, file, change, edit, progress } = scope;
  if (value === undefined) return edit([setOrRemove(path, undefined)], back);
  const reason = whyForbidden(setup, path, value);
  if (reason) throw new UsageFailure(`That value is not available: ${reason}.`);
  // `setChanges` refuses feature flags that the newest known Codex has removed. If the installed Codex is older and
  // still has the flag, write it directly.
  const isOlderFlag = flagAt(progress.context.catalog, path) && isRemovedFlag(SNAPSHOT_CATALOG, path);
  return isOlderFlag ? edit([setOrRemove(path, value)], back) : change(setChanges(setup, file, path, value), back);
}

/** Asks the user to type a value. String lists are comma-separated, and other values parse as in `codex-setup set`. */
function askTyped(setting: Setting, scope: FormFile, back: Ask): Question {
  const { path, label, help, shape } = setting;
  const own = valueAt(scope.own, path);
  const isList = shape.type === 'array' && ['string', 'path'].includes(shape.items.type);
  const usesCommas = isList && !stringsAt(own, []).some((item) => item.includes(',') || item !== item.trim());
  const { isCommandLine } = factsAt(path);
  const parse = (text: string): TomlValue => {
    if (isCommandLine) return commandWords(text, scope.setup.machine);
    const value = usesCommas && !text.startsWith('[') ? splitAtCommas(text) : typedValue(path, text);
    const items = shape.type === 'array' && Array.isArray(value) ? value.map((item) => fits(shape.items, item)) : [];
    if (!fits(shape, value) || items.includes(false))
      throw new UsageFailure(`That is not ${describeType(setting)}.`, 'Correct it, or go back.');
    // `withSecrets` can restore a masked secret only in strings and lists of strings, and not inside a table.
    if ([value].flat().some(isTable) && text.includes(MASK))
      throw new UsageFailure('This value holds a secret, so it cannot be edited here.', 'Edit the file itself.');
    if (factsAt(path).namesVariable) stringsAt(value, []).forEach(variableName);
    return withoutSecret(value, path);
  };
  const takes = `It takes ${describeType(setting)}${usesCommas ? ', with commas between them' : ''}.`;
  const how = isCommandLine ? 'Type the command.' : takes;
  const step: FormStep = {
    title: label,
    intro: `${help} ${how} Leave this empty for the default.`.trimStart(),
    show: ({ value }) => {
      if (value === undefined || typeof value === 'string') return value ?? '';
      if (isCommandLine) return commandLine(stringsAt(value, []), scope.setup.machine);
      return (usesCommas && stringsAt(value, []).join(', ')) || formatValue(value);
    },
    read: (text) => ({ value: ifAnswered(text, parse) }),
  };
  const finish = ({ value }: Values): Move => (value === own ? { next: back } : save(scope, path, value, back));
  return askForm({ steps: [step], initial: { value: own }, exists: true, pathOf: () => path, finish })();
}

function askOption(setting: Setting, options: SettingOption[], scope: FormFile, back: Ask): Question {
  const { label, help, key, path } = setting;
  const [own, inherited] = [valueAt(scope.own, path), valueAt(scope.below, path)];
  const { catalog } = scope.progress.context;
  const tooRecent = isOlder(catalog.version, SNAPSHOT_CATALOG.version)
    ? `Codex ${catalog.version} may not have it. \`codex-setup set\` tries it`
    : undefined;
  const rows = options.map(
    ({ value, label: words, isRecent }): Choice => ({
      id: String(value),
      label: words,
      details: () => [['Sets', `${key} = ${formatValue(value)}`]],
      unavailable:
        whyForbidden(scope.setup, path, value) ??
        (value === own ? undefined : (whyIdleFlag(catalog, path) ?? (isRecent && tooRecent))),
      choose: () => save(scope, path, value, back),
    }),
  );
  const usual = setting.unset ? `Codex default: ${setting.unset}` : 'Codex default';
  const unset: Choice = {
    id: 'no key',
    label: inherited === undefined ? usual : `As inherited: ${describeValue(setting, inherited)}`,
    details: () => [['Sets', 'nothing']],
    choose: () => save(scope, path, undefined, back),
  };
  const present = own === undefined ? unset : rows[options.findIndex(({ value }) => value === own)];
  const keep = goTo('keep', `Keep ${formatValue(maskValue(path, own ?? ''))}`, back);
  return {
    kind: 'choice',
    id: `setting ${key}`,
    title: label,
    intro: [help].filter(Boolean),
    initial: (present ?? keep).id,
    options: [...(present ? [] : [keep]), unset, ...rows],
  };
}

export function settingItem(setting: Setting): FormItem {
  const { key, path, label, help, options } = setting;
  return {
    key,
    label,
    help,
    value: ({ merged }) => describeValue(setting, valueAt(merged, path)),
    ask: (scope, back) => (options ? askOption(setting, options, scope, back) : askTyped(setting, scope, back)),
  };
}

/** The words by which a search finds a key: its name, label, description and other names. */
export function keywordsAt(path: string[]): string {
  const { label = '', description = '', aliases = [], topAliases = [] } = factsAt(path);
  return `${formatKey(path)} ${label} ${description} ${aliases.join(' ')} ${topAliases.join(' ')}`;
}

/** Builds a setting's row. The row's details say what the setting does, which values it takes and where it is set. */
export function settingRow(setting: Setting, scope: FormFile, back: Ask, item = settingItem(setting)): Choice {
  const { key, label, help, path } = setting;
  const idle = whyIdleFlag(scope.progress.context.catalog, path);
  const details = (): Detail[] => [
    ['About', idle ? `${idle}.` : help],
    ['Takes', `${describeType(setting)}${label === key ? '' : `, as ${key}`}`],
    ['Set in', placesOf(scope, path)],
  ];
  const row = itemRow(item, scope, back);
  return {
    ...row,
    details: () => details().filter(([, text]) => text !== ''),
    keywords: `${row.keywords} ${keywordsAt(path)}`,
    isKey: label === key,
    // A key that has no effect can still be opened if it is set, so that the user can remove it.
    unavailable: valueAt(scope.own, path) === undefined ? idle : undefined,
  };
}
