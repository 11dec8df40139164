import type { KeyPath, TomlValue } from '../../toml/values.ts';
import { meansOff, meansOn, namesIn } from '../config/loose-values.ts';
import { fits, keysAt, optionsOf, shapeAt, wordsOf } from '../config/schema.ts';
import type { Shape } from '../config/shape.ts';
import { GRANULAR_SWITCHES, granularPolicy } from '../subjects/approval/policy.ts';
import { nearMiss } from '../words.ts';

/** What guides and older releases taught, with the real value that means the same. */
const TAUGHT: Record<string, Record<string, TomlValue>> = {
  'history.persistence': { save: 'save-all', true: 'save-all', 'no-save': 'none', false: 'none' },
  'shell_environment_policy.inherit': { inherit: 'all', clean: 'none', custom: 'none', minimal: 'core' },
  model_verbosity: { concise: 'low', normal: 'medium', verbose: 'high', detailed: 'high' },
  // Codex only makes links for the editors that it lists.
  file_opener: { code: 'vscode', 'code-insiders': 'vscode-insiders', vim: 'none', nvim: 'none', $EDITOR: 'none' },
  web_search: { true: 'live', false: 'disabled' },
  approval_policy: { granular: granularPolicy(GRANULAR_SWITCHES.map(({ key }) => key)) },
};
/** Lists whose items hold no comma or space, so that one string of them can be split. */
const NAME_LISTS: readonly unknown[] = ['exclude', 'include_only', 'enabled_tools', 'disabled_tools', 'env_vars'];

export function taughtValue(path: KeyPath, value: TomlValue): TomlValue | undefined {
  const words = Object.hasOwn(TAUGHT, path.join('.')) ? TAUGHT[path.join('.')] : undefined;
  return words && typeof value !== 'object' && Object.hasOwn(words, String(value)) ? words[String(value)] : undefined;
}

/** The same value in each other type that it could be written in. */
function retyped(value: TomlValue, shape: Shape): TomlValue[] {
  if (typeof value === 'object') return [];
  const text = String(value);
  const isListed = optionsOf(shape).some((option) => option.type === 'array' && fits(option.items, value));
  return [
    ...(meansOn(value) ? [true] : []),
    ...(meansOff(value) ? [false] : []),
    ...(/^\d{1,18}$/.test(text) ? [BigInt(text)] : []),
    // With a space it may be a command line or one path, and those are split differently.
    ...(isListed && !/\s/.test(text) ? [[value]] : []),
    text,
  ];
}

function meantWord(value: TomlValue, words: string[]): string | undefined {
  const off = meansOff(value) ? words.find((word) => word === 'none' || word === 'disabled') : undefined;
  if (off !== undefined || typeof value !== 'string') return off;
  const [completed, ...others] = value.length < 4 ? [] : words.filter((word) => word.startsWith(value));
  return nearMiss(value, words) ?? (others.length === 0 ? completed : undefined);
}

/** A table written as the value of its main key: `analytics = false`, or a folder set to "trusted". */
function meantTable(path: KeyPath, value: TomlValue): TomlValue | undefined {
  const keys = path[0] === 'projects' ? ['trust_level'] : meansOff(value) ? ['enabled', 'persistence'] : [];
  const key = keys.find((name) => keysAt(path).includes(name));
  const shape = key && shapeAt([...path, key]);
  const inner = shape && (fits(shape, value) ? value : meantValue([...path, key], value, shape));
  return key && inner !== undefined ? { [key]: inner } : undefined;
}

/** The value of this shape that `value` is plainly another spelling of. */
export function meantValue(path: KeyPath, value: TomlValue, shape: Shape): TomlValue | undefined {
  if (typeof value === 'string' && shape.type === 'array' && NAME_LISTS.includes(path.at(-1))) return namesIn(value);
  const near = meantWord(value, wordsOf(shape));
  // A switch at the top level that should be text, such as `model = true`, names nothing.
  const spellings = typeof value === 'boolean' && path.length === 1 ? [] : retyped(value, shape);
  return (
    taughtValue(path, value) ?? near ?? spellings.find((spelling) => fits(shape, spelling)) ?? meantTable(path, value)
  );
}
