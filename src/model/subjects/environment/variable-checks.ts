import { formatKey } from '../../../toml/keys.ts';
import { entriesAt, startsWith, stringAt, stringsAt, type TomlValue } from '../../../toml/values.ts';
import {
  type ConfigEntry,
  defineCheck,
  eachValue,
  extendCheck,
  type Fault,
  type Remark,
} from '../../core/checks/check.ts';
import { RENAMED_KEY, UNEXPANDED_VARIABLE } from '../../core/checks/common.ts';
import { commentOutFix, fixBy, moveFix, setFix } from '../../core/checks/fixes.ts';
import { renamedKey } from '../../core/checks/unknown-keys.ts';
import type { ConfigFile } from '../../core/config/setup.ts';
import { VARIABLES_TABLE } from '../../core/keys/environment.ts';
import { factsAt } from '../../core/keys/facts.ts';
import { NOTIFY_KEY } from '../../core/keys/hooks.ts';
import { BEARER_TOKEN_ENV_VAR, ENV_HTTP_HEADERS, ENV_VARS, MCP_SERVERS } from '../../core/keys/mcp.ts';
import { ENV_KEY, ENV_KEY_INSTRUCTIONS, MODEL_PROVIDERS } from '../../core/keys/providers.ts';
import { maskString, secretsIn } from '../../core/secrets/mask.ts';

const VARIABLE = /\$\{(?:env:)?([A-Za-z_]\w*)[^}]{0,200}\}|(?<=^|[\s=:/])\$([A-Z][A-Z0-9_]+)\b/;
/** Programs that expand variables in their own arguments. */
const EXPANDS = /(^|[\\/ ])((ba|z|da|fi)?sh|pwsh|powershell|cmd|wsl|ssh|mcp-remote)(\.exe|@\S+)?( |$)/;

function variableNamedIn(text: string): string | undefined {
  const [, braced, bare] = VARIABLE.exec(text) ?? [];
  return braced ?? bare;
}

/** The variable that the whole of `text` stands for: `$NAME`, `${NAME}`, `env:NAME`, or a name such as MY_API_KEY. */
export function variableNamedBy(text: string): string | undefined {
  const [, marked, bare] =
    /^(?:\$\{?(?:env:)?|\{?env:)([A-Za-z_]\w*)\}?$|^([A-Z][A-Z\d]*(?:_[A-Z\d]+)+)$/.exec(text) ?? [];
  return marked ?? bare;
}

export const withTilde = (path: string): string => path.replace(/^\$(HOME|\{HOME\})(?=\/|$)/, '~');

/** Checks that settings like `env_key` hold a variable's name. The line is never shown: it may be a secret. */
export const VARIABLE_NAME = defineCheck('variable-name', 'ignored', {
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
  if (isProgram || startsWith(path, VARIABLES_TABLE)) return { remedy: 'Write the value out.' };
  if (path[0] === MCP_SERVERS) return inServer(entry, variable);
  if (path[0] !== MODEL_PROVIDERS || path[2] === 'auth' || path[2] === ENV_KEY_INSTRUCTIONS) return undefined;
  return { remedy: `Give the variable's bare name in ${ENV_KEY} or ${ENV_HTTP_HEADERS}, or write the value out.` };
}

export const UNEXPANDED_VARIABLES = extendCheck(UNEXPANDED_VARIABLE, {
  stage: 'late',
  find: eachValue((entry) => {
    const { path, value, shape } = entry;
    if (typeof value !== 'string' || !shape || factsAt(path).namesVariable) return [];
    const variable = variableNamedIn(value);
    const advice = variable === undefined ? undefined : adviceOn(entry, value, variable);
    return advice && { message: `Codex does not expand $${variable} in ${formatKey(path)}.`, ...advice };
  }),
});

/** Reports an `[env]` variable that cannot be moved automatically, as it contains `$OTHER` or a secret. */
function heldBack(file: ConfigFile, name: string, value: TomlValue): Partial<Remark> | undefined {
  const from = ['env', name];
  const found = { path: from, message: `Codex ignores ${formatKey(from)}.` };
  const variable = typeof value === 'string' ? variableNamedIn(value) : undefined;
  if (variable !== undefined) {
    const reason = `Codex would not expand $${variable} in ${formatKey(VARIABLES_TABLE)}`;
    const fix = { ...commentOutFix(file, from), caveat: `${formatKey(from)} is commented out, not moved: ${reason}.` };
    return { ...found, remedy: `${reason}. Write the value out there.`, fixes: [fix] };
  }
  if (secretsIn(value, from).length === 0) return undefined;
  return { ...found, fixes: [{ ...moveFix(file, from, [...VARIABLES_TABLE, name]), asksAboutAll: true }] };
}

/** Reports `[env]`, which Codex ignores. The fix moves its variables to `shell_environment_policy.set`. */
function inEnvTable(entry: ConfigEntry): Remark[] {
  const { file, path, value } = entry;
  const whole = renamedKey(entry, VARIABLES_TABLE);
  const variables = entriesAt(value, []).map(([name, inner]) => ({ name, held: heldBack(file, name, inner) }));
  // `explains` keeps the general check for renamed keys from reporting `[env]` too, and moving all of it unasked.
  const apart = variables.flatMap(({ held }) => (held ? { ...whole, ...held, explains: path } : []));
  if (apart.length === 0) return [whole];
  const changes = variables.flatMap(({ name, held }) =>
    held ? [] : moveFix(file, [...path, name], [...VARIABLES_TABLE, name]).changes,
  );
  return changes.length === 0 ? apart : [{ ...whole, fixes: [{ changes }] }, ...apart];
}

export const ENV_TABLE = extendCheck(RENAMED_KEY, {
  stage: 'early',
  find: eachValue((entry) => (entry.path.join() === 'env' ? inEnvTable(entry) : [])),
});
