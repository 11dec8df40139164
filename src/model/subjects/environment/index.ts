import type { Edit } from '../../../toml/edits.ts';
import { formatKey } from '../../../toml/keys.ts';
import { entriesAt, isTable, namesAt, stringAt, stringsAt, type TomlValue, valueAt } from '../../../toml/values.ts';
import {
  type ConfigEntry,
  defineCheck,
  eachLaunch,
  eachValue,
  extendCheck,
  type Fault,
  type Remark,
  whereMerged,
  whereWritten,
} from '../../core/checks/check.ts';
import { HALF_MEASURE, RENAMED_KEY, UNEXPANDED_VARIABLE } from '../../core/checks/common.ts';
import { commentOutFix, fixBy, moveFix, setFix, topFile } from '../../core/checks/fixes.ts';
import { listedNames } from '../../core/checks/meant-value.ts';
import { renamedKey } from '../../core/checks/unknown-keys.ts';
import { setOrRemove } from '../../core/config/change.ts';
import type { Comparison, Effect } from '../../core/config/effect.ts';
import type { Resolution } from '../../core/config/resolve.ts';
import type { ConfigFile } from '../../core/config/setup.ts';
import {
  FILTERS_TABLE,
  IGNORE_DEFAULT_EXCLUDES,
  INCLUDE_ONLY,
  SHELL_ENVIRONMENT_POLICY,
  VARIABLES_TABLE,
} from '../../core/keys/environment.ts';
import { factsAt } from '../../core/keys/facts.ts';
import { NOTIFY_KEY } from '../../core/keys/hooks.ts';
import { BEARER_TOKEN_ENV_VAR, ENV_HTTP_HEADERS, ENV_VARS, MCP_SERVERS } from '../../core/keys/mcp.ts';
import { ENV_KEY, ENV_KEY_INSTRUCTIONS, MODEL_PROVIDERS } from '../../core/keys/providers.ts';
import { MASK, maskedText, maskString, maskValue, secretsIn } from '../../core/secrets/mask.ts';
import type { Subject } from '../../core/subject.ts';
import { matchesWildcards, shortListOf } from '../../core/words.ts';

export { excludeItemForFilters, VARIABLES_ITEM } from './form.ts';
export { setVariable, shellLevelEdits, variableIn } from './variables.ts';

/** For each action in the `filters` table, the older list key that means the same. */
const OLDER_LISTS = { exclude: 'exclude', include: INCLUDE_ONLY } as const;

/** The include or exclude patterns in a `[shell_environment_policy]`, each with the key that holds it. */
function patternsIn(policy: TomlValue | undefined, word: keyof typeof OLDER_LISTS) {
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
function lostPath(resolution: Resolution): Remark<'advice'> | undefined {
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
  if (valueAt(policy, ['set', 'PATH']) !== undefined) return;
  const exclusion = patternsIn(policy, 'exclude').find(coversPath);
  if (exclusion) return fault(exclusion.key, 'Narrow the pattern that matches PATH.');
  // `inherit = "none"` is usually deliberate, so it is only a note.
  const remedy = `Use "core", or give a PATH in [${SHELL_ENVIRONMENT_POLICY}.set].`;
  return valueAt(policy, ['inherit']) === 'none' ? { ...fault('inherit', remedy), impact: 'advice' } : undefined;
}

export const losesPath = (resolution: Resolution): boolean =>
  [lostPath(resolution)].some((fault) => fault && fault.impact !== 'advice');

const NO_PATH = defineCheck('no-path', ['unusable', 'advice'], {
  codexDoes: 'Finds no program when the environment\'s filters drop `PATH`. A note for `inherit = "none"`',
  fixDoes: 'Offers to include `PATH`',
  find: eachLaunch(lostPath),
});

const VARIABLE = /\$\{(?:env:)?([A-Za-z_]\w*)[^}]{0,200}\}|(?<=^|[\s=:/])\$([A-Z][A-Z0-9_]+)\b/;
/** Programs that expand variables in their own arguments. */
const EXPANDS = /(^|[\\/ ])((ba|z|da|fi)?sh|pwsh|powershell|cmd|wsl|ssh|mcp-remote)(\.exe|@\S+)?( |$)/;

function variableNamedIn(text: string): string | undefined {
  const [, braced, bare] = VARIABLE.exec(text) ?? [];
  return braced ?? bare;
}

/** The variable's name, if `text` is only a reference to one: `$NAME`, `${NAME}`, `env:NAME` or a bare MY_API_KEY. */
export function variableNamedBy(text: string): string | undefined {
  const [, marked, bare] =
    /^(?:\$\{?(?:env:)?|\{?env:)([A-Za-z_]\w*)\}?$|^([A-Z][A-Z\d]*(?:_[A-Z\d]+)+)$/.exec(text) ?? [];
  return marked ?? bare;
}

export const withTilde = (path: string): string => path.replace(/^\$(HOME|\{HOME\})(?=\/|$)/, '~');

/** Checks that settings like `env_key` hold a variable's name. The finding hides the line, which may hold a secret. */
const VARIABLE_NAME = defineCheck('variable-name', 'ignored', {
  stage: 'late',
  codexDoes: `Finds no value when \`${ENV_KEY}\`, \`${BEARER_TOKEN_ENV_VAR}\` or \`${ENV_HTTP_HEADERS}\` holds no variable's name`,
  fixDoes: 'Offers `NAME` for `$NAME`',
  find: eachValue(({ file, path, value, shape }) => {
    if (typeof value !== 'string' || !shape || !factsAt(path).namesVariable) return [];
    const isSecret = maskString(path, value) !== value;
    if (/^[A-Za-z_]\w*$/.test(value) && !isSecret) return [];
    const fault = `${isSecret ? 'holds what looks like a secret,' : 'is'} not the name of a variable`;
    const meant = /^\$\{?([A-Za-z_]\w*)\}?$/.exec(value)?.[1];
    return {
      message: `${formatKey(path)} ${fault}, so Codex finds no value.`,
      remedy: meant ? 'Write the bare name, with no $ or braces.' : 'Put the value in a variable, and its name here.',
      fixes: meant ? [{ ...setFix(file, path, meant), asksAboutAll: true }] : [],
      isPrivate: true,
    };
  }),
});

type Advice = Pick<Fault, 'remedy' | 'fixes'>;

function inServer({ file, path, value }: ConfigEntry, variable: string): Advice | undefined {
  const { secret } = factsAt(path);
  const server = path.slice(0, 2);
  if (secret === 'header' || secret === 'url')
    return { remedy: `Name the variable in ${BEARER_TOKEN_ENV_VAR} or ${ENV_HTTP_HEADERS}.` };
  const words = [stringAt(file.doc.data, [...server, 'command']), ...stringsAt(file.doc.data, [...server, 'args'])];
  if (secret !== 'variable' && (secret !== 'arguments' || EXPANDS.test(words.join(' ')))) return undefined;
  const isPassedOn = path.at(-1) === variable && [`$${variable}`, `\${${variable}}`].includes(String(value));
  const fix = fixBy(file, { op: 'append', path: [...server, ENV_VARS], value: variable }, { op: 'commentOut', path });
  const remedy = `${secret === 'arguments' ? 'Write the value out, or pass' : 'Pass'} it on with ${ENV_VARS} = ["${variable}"].`;
  return { remedy, fixes: isPassedOn ? [{ ...fix, asksAboutAll: true }] : [] };
}

function adviceOn(entry: ConfigEntry, text: string, variable: string): Advice | undefined {
  const { file, path, shape } = entry;
  const key = path.join('.');
  if (shape?.type === 'path') {
    const fixes = withTilde(text) === text ? [] : [setFix(file, path, withTilde(text))];
    return { remedy: 'Write the path out. "~" does expand here.', fixes };
  }
  const isProgram = key === `${NOTIFY_KEY}.0` || (path[0] === MCP_SERVERS && /\.(command|cwd)$/.test(key));
  if (isProgram || key.startsWith(`${SHELL_ENVIRONMENT_POLICY}.set.`)) return { remedy: 'Write the value out.' };
  if (path[0] === MCP_SERVERS) return inServer(entry, variable);
  if (path[0] !== MODEL_PROVIDERS || path[2] === 'auth' || path[2] === ENV_KEY_INSTRUCTIONS) return undefined;
  return { remedy: `Give the variable's bare name in ${ENV_KEY} or ${ENV_HTTP_HEADERS}, or write the value out.` };
}

const UNEXPANDED_VARIABLES = extendCheck(UNEXPANDED_VARIABLE, {
  stage: 'late',
  find: eachValue((entry) => {
    const { path, value, shape } = entry;
    if (typeof value !== 'string' || !shape || factsAt(path).namesVariable) return [];
    const variable = variableNamedIn(value);
    const advice = variable === undefined ? undefined : adviceOn(entry, value, variable);
    return advice && { message: `Codex does not expand $${variable} in ${formatKey(path)}.`, ...advice };
  }),
});

/** The fix for an `[env]` variable that we must not move silently: its value has a `$NAME` reference or a secret. */
function heldBack(file: ConfigFile, name: string, value: TomlValue): Partial<Advice> | undefined {
  const from = ['env', name];
  const variable = typeof value === 'string' ? variableNamedIn(value) : undefined;
  if (variable !== undefined) {
    const reason = `Codex would not expand $${variable} in ${formatKey(VARIABLES_TABLE)}`;
    const fix = { ...commentOutFix(file, from), caveat: `${formatKey(from)} is commented out, not moved: ${reason}.` };
    return { remedy: `${reason}. Write the value out there.`, fixes: [fix] };
  }
  if (secretsIn(value, from).length === 0) return undefined;
  return { fixes: [{ ...moveFix(file, from, [...VARIABLES_TABLE, name]), asksAboutAll: true }] };
}

/** Reports `[env]`, which Codex ignores. If any variable is unsafe to move, every variable gets its own finding. */
const ENV_TABLE = extendCheck(RENAMED_KEY, {
  stage: 'early',
  find: eachValue((entry) => {
    const { file, path: table, value } = entry;
    if (table.join() !== 'env') return;
    const variables = entriesAt(value, []);
    if (!variables.some(([name, text]) => heldBack(file, name, text))) return renamedKey(entry, VARIABLES_TABLE);
    return variables.map(([name, text]) => {
      const path = [...table, name];
      const moved = renamedKey({ ...entry, path, value: text }, [...VARIABLES_TABLE, name]);
      // Without `explains`, the general check for renamed keys would also report `[env]`, and move it without asking.
      return { ...moved, ...heldBack(file, name, text), path, explains: table };
    });
  }),
});

export const ENVIRONMENT: Subject = {
  checks: [MIXED_FILTERS, NO_PATH, UNFILTERED, IDLE_INCLUDE, VARIABLE_NAME, UNEXPANDED_VARIABLES, ENV_TABLE],
  comparisons: [compareEnvironment],
  effectWords: { environment: () => 'commands see more of your environment', program: describeVariable },
};
