import type { Edit } from '../../../toml/edits.ts';
import { formatKey } from '../../../toml/keys.ts';
import { entriesAt, isTable, namesAt, type TomlValue, valueAt } from '../../../toml/values.ts';
import {
  defineCheck,
  eachLaunch,
  extendCheck,
  type Remark,
  whereMerged,
  whereWritten,
} from '../../core/checks/check.ts';
import { HALF_MEASURE } from '../../core/checks/common.ts';
import { fixBy, topFile } from '../../core/checks/fixes.ts';
import { listedNames } from '../../core/checks/meant-value.ts';
import { setOrRemove } from '../../core/config/change.ts';
import type { Comparison, Effect } from '../../core/config/effect.ts';
import type { Resolution } from '../../core/config/resolve.ts';
import {
  FILTERS_TABLE,
  IGNORE_DEFAULT_EXCLUDES,
  INCLUDE_ONLY,
  SHELL_ENVIRONMENT_POLICY,
  VARIABLES_TABLE,
} from '../../core/keys/environment.ts';
import { MASK, maskedText, maskValue } from '../../core/secrets/mask.ts';
import type { Subject } from '../../core/subject.ts';
import { matchesWildcards, shortListOf } from '../../core/words.ts';
import { ENV_TABLE, UNEXPANDED_VARIABLES, VARIABLE_NAME } from './variable-checks.ts';

export { excludeItemForFilters, VARIABLES_ITEM } from './form.ts';
export { variableNamedBy, withTilde } from './variable-checks.ts';
export { setVariable, shellLevelEdits, variableIn } from './variables.ts';

/** For each action in the `filters` table, the older list key that means the same. */
const OLDER_LISTS = { exclude: 'exclude', include: INCLUDE_ONLY } as const;

type FilterWord = keyof typeof OLDER_LISTS;

/** The patterns of a `[shell_environment_policy]`, each with the key that holds it. */
function patternsIn(policy: TomlValue | undefined, word: FilterWord): { key: string; pattern: string }[] {
  const key = OLDER_LISTS[word];
  const filters = entriesAt(policy, ['filters']).filter(([, given]) => given === word);
  return [
    ...listedNames(valueAt(policy, [key])).map((pattern) => ({ key, pattern })),
    ...filters.map(([pattern]) => ({ key: 'filters', pattern })),
  ];
}

/** The values of `inherit`, ranked by how many variables each lets through. */
const INHERITED: Record<string, number> = { none: 0, core: 1, all: 2, inherit: 2 };

function filterOf({ merged }: Resolution) {
  const policy = merged[SHELL_ENVIRONMENT_POLICY];
  return {
    inherits: INHERITED[String(valueAt(policy, ['inherit']) ?? 'all')] ?? 0,
    stripsSecrets: valueAt(policy, [IGNORE_DEFAULT_EXCLUDES]) === false,
    only: patternsIn(policy, 'include').map(({ pattern }) => pattern),
    never: patternsIn(policy, 'exclude').map(({ pattern }) => pattern),
  };
}

const compareEnvironment: Comparison = (before, after) => {
  const [was, is] = [filterOf(before), filterOf(after)];
  const passesMore =
    is.inherits > was.inherits ||
    (was.stripsSecrets && !is.stripsSecrets) ||
    was.never.some((pattern) => !is.never.includes(pattern)) ||
    (was.only.length > 0 && (is.only.length === 0 || is.only.some((pattern) => !was.only.includes(pattern))));
  return passesMore ? [{ kind: 'environment', key: [SHELL_ENVIRONMENT_POLICY] }] : [];
};

function describeVariable({ key, after = '' }: Effect): string | undefined {
  if (key[0] !== SHELL_ENVIRONMENT_POLICY) return undefined;
  const name = formatKey([key[2] ?? '']);
  if (maskValue(key, after) === MASK) return `every command gets the secret in ${name}`;
  return `every command gets the variable ${name} = ${maskedText(key, after)}`;
}

const MIXED_FILTERS = defineCheck('mixed-filters', 'fatal', {
  codexDoes: `Stops at \`filters\` beside \`exclude\` or \`${INCLUDE_ONLY}\``,
  fixDoes: 'Moves the patterns to `filters`',
  find: whereWritten(`${SHELL_ENVIRONMENT_POLICY}.*`, ({ file, path, value }) => {
    const [word, key] = Object.entries(OLDER_LISTS).find(([, list]) => list === path[1]) ?? [];
    const filters = valueAt(file.doc.data, FILTERS_TABLE);
    if (!word || !isTable(filters) || !Array.isArray(value)) return;
    const added = value.map(String).filter((pattern) => filters[pattern] !== 'exclude');
    const edits = added.map((pattern) => setOrRemove([...FILTERS_TABLE, pattern], word));
    return {
      message: `${SHELL_ENVIRONMENT_POLICY} has both filters and ${key}.`,
      remedy: `Write each pattern in filters, as "NAME" = "${word}".`,
      fixes: [fixBy(file, ...edits, { op: 'commentOut', path })],
    };
  }),
});

const INHERIT = `${SHELL_ENVIRONMENT_POLICY}.inherit`;

const UNFILTERED = extendCheck(HALF_MEASURE, {
  find: whereMerged(INHERIT, ({ given, value }) => {
    const { stripsSecrets, only, never } = filterOf(given);
    if (value !== 'all' || stripsSecrets || only.length + never.length > 0) return;
    const message = 'Variables such as *_TOKEN and *_API_KEY reach every command.';
    return { message, remedy: `${IGNORE_DEFAULT_EXCLUDES} = false keeps them out.` };
  }),
});

/** The variables that commands get under `inherit = "core"`, outside Windows, plus TERM and PWD. */
const CORE = 'PATH SHELL TMPDIR TEMP TMP HOME LANG LC_ALL LC_CTYPE LOGNAME USER TERM PWD'.split(' ');

const IDLE_INCLUDE = defineCheck('idle-include', 'ignored', {
  stage: 'doctor',
  codexDoes: `Adds no variable for \`${INCLUDE_ONLY}\` beside \`inherit = "core"\``,
  find: whereMerged(INHERIT, ({ given, value }, { setup }) => {
    if (value !== 'core' || setup.machine.platform === 'win32') return;
    const names = [...CORE, ...namesAt(given.merged, VARIABLES_TABLE)];
    const idle = filterOf(given).only.filter((pattern) => !names.some((name) => matchesWildcards(pattern, name)));
    if (idle.length === 0) return;
    const message = `Commands do not get ${shortListOf(idle, 5)}: "core" drops them before they can be included.`;
    return { message, remedy: 'Use "all". Commands then still get only what you include.' };
  }),
});

const coversPath = ({ pattern }: { pattern: string }): boolean => matchesWildcards(pattern, 'PATH');

/** Finds filters that drop PATH. Codex applies `inherit`, the excludes, `set` and then the includes, in that order. */
function lostPath(resolution: Resolution): Remark<'advice'> | [] {
  const policy = resolution.merged[SHELL_ENVIRONMENT_POLICY];
  const included = patternsIn(policy, 'include');
  const fault = (key: string, remedy: string): Remark => ({
    path: [SHELL_ENVIRONMENT_POLICY, key],
    message: `${key} leaves commands with no PATH, so they find no program unless a login script sets one.`,
    remedy,
  });
  if (included[0] && !included.some(coversPath)) {
    const { key } = included[0];
    const path = [SHELL_ENVIRONMENT_POLICY, key];
    const edit: Edit =
      key === 'filters' ? setOrRemove([...path, 'PATH'], 'include') : { op: 'append', path, value: 'PATH' };
    return { ...fault(key, 'Include PATH too.'), fixes: [fixBy(topFile(resolution, path), edit)] };
  }
  if (valueAt(policy, ['set', 'PATH']) !== undefined) return [];
  const exclusion = patternsIn(policy, 'exclude').find(coversPath);
  if (exclusion) return fault(exclusion.key, 'Narrow the pattern that matches PATH.');
  // `inherit = "none"` is usually deliberate, so it is only a note.
  const remedy = `Use "core", or give a PATH in [${SHELL_ENVIRONMENT_POLICY}.set].`;
  return valueAt(policy, ['inherit']) === 'none' ? { ...fault('inherit', remedy), impact: 'advice' } : [];
}

export const losesPath = (resolution: Resolution): boolean =>
  [lostPath(resolution)].flat().some(({ impact }) => impact !== 'advice');

const NO_PATH = defineCheck('no-path', ['unusable', 'advice'], {
  codexDoes: 'Finds no program when the environment\'s filters drop `PATH`. A note for `inherit = "none"`',
  fixDoes: 'Offers to include `PATH`',
  find: eachLaunch(lostPath),
});

export const ENVIRONMENT: Subject = {
  checks: [MIXED_FILTERS, NO_PATH, UNFILTERED, IDLE_INCLUDE, VARIABLE_NAME, UNEXPANDED_VARIABLES, ENV_TABLE],
  comparisons: [compareEnvironment],
  effectWords: { environment: () => 'commands see more of your environment', program: describeVariable },
};
