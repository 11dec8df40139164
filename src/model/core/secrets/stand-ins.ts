import type { Edit } from '../../../toml/edits.ts';
import {
  isTable,
  type KeyPath,
  leavesOf,
  startsWith,
  stringAt,
  stringsAt,
  type TomlTable,
  valueAt,
} from '../../../toml/values.ts';
import { factsAt } from '../keys/facts.ts';
import { BEARER_TOKEN_ENV_VAR, ENV_VARS } from '../keys/mcp.ts';
import { ENV_KEY } from '../keys/providers.ts';
import { freeName } from '../names.ts';
import { maskInside, maskKey, type Secret, secretsIn } from './mask.ts';

/** An environment variable that Codex can read a secret from, so that a shared file need not contain the secret. */
export interface StandIn {
  /** The key that holds the secret now. */
  path: KeyPath;
  /** The key that will name the variable, such as `bearer_token_env_var`. */
  namedAt: KeyPath;
  variable: string;
  /** Whether the key at `namedAt` holds a list of names. */
  inList: boolean;
  /** The value that the user has to give the variable. */
  secret: string;
  /** What `secret` is: the value unchanged, a token without its `Bearer`, or a header's whole value. */
  holds: 'value' | 'token' | 'header';
  /** Set if the variable's name replaces the secret at `path`. If unset, the key at `path` is removed. */
  keepsName?: true;
}

type UnplacedStandIn = Omit<StandIn, 'path'>;

export const CONTAINER_RUNNER = /(^|[\\/])(docker|podman|nerdctl)(\.exe)?$/;

export function variableFor(...words: (string | number | undefined)[]): string {
  const name = words
    .join('_')
    .toUpperCase()
    .replace(/[^A-Z\d]+/g, '_');
  return name.replace(/^(?=\d)/, '_');
}

const passedOn = (server: KeyPath, variable: string, secret: string): UnplacedStandIn => ({
  namedAt: [...server, ENV_VARS],
  variable,
  inList: true,
  secret,
  holds: 'value',
});

function tokenAt(namedAt: KeyPath, owner: string | number | undefined, secret: string): UnplacedStandIn {
  const variable = variableFor(owner, namedAt.at(-1) === ENV_KEY ? 'API_KEY' : 'TOKEN');
  return { namedAt, variable, inList: false, secret, holds: 'token' };
}

function forHeader(entry: KeyPath, header: string, namedIn: string, secret: string): UnplacedStandIn {
  const [, token] = /^authorization: Bearer +(\S+)$/i.exec(`${header}: ${secret}`) ?? [];
  const tokenKey = [...entry, BEARER_TOKEN_ENV_VAR];
  if (token && factsAt(tokenKey).namesVariable) return tokenAt(tokenKey, entry.at(-1), token);
  const variable = variableFor(entry.at(-1), header.replace(/^x-/i, ''));
  return { namedAt: [...entry, namedIn, header], variable, inList: false, secret, holds: 'header' };
}

/** Moves the secret in `docker run -e NAME=secret` to a variable. Docker reads `-e NAME` from its environment. */
function forArgument(data: TomlTable, { path, text }: Secret): UnplacedStandIn | undefined {
  const server = path.slice(0, -2);
  const flag = stringAt(data, [...path.slice(0, -1), Number(path.at(-1)) - 1]) ?? '';
  const [, variable, secret = ''] = /^(\w+)=(.*)$/s.exec(text) ?? [];
  const isContainer = CONTAINER_RUNNER.test(stringAt(data, [...server, 'command']) ?? '');
  if (!variable || !isContainer || !/^(-e|--env)$/.test(flag)) return undefined;
  return { ...passedOn(server, variable, secret), keepsName: true };
}

function candidateFor(data: TomlTable, { path, text }: Secret): UnplacedStandIn | undefined {
  const { secret, namedIn, namesVariable, transport } = factsAt(path);
  const [entry, name] = [path.slice(0, -2), path.at(-1)];
  if (secret === 'arguments' && transport) return forArgument(data, { path, text });
  if (typeof name !== 'string') return undefined;
  if (namesVariable && transport !== 'command') {
    const isHeader = factsAt(path.slice(0, -1)).namesVariable;
    const candidate = isHeader ? forHeader(entry, name, String(path.at(-2)), text) : tokenAt(path, path.at(-2), text);
    return { ...candidate, namedAt: path, keepsName: true };
  }
  if (!namedIn) return undefined;
  if (secret === 'whole') return tokenAt([...path.slice(0, -1), namedIn], path.at(-2), text);
  // If `env` or `http_headers` is one string and not a table, there is no name to give the variable.
  if (factsAt(path.slice(0, -1)).namedIn !== namedIn) return undefined;
  return secret === 'header' ? forHeader(entry, name, namedIn, text) : passedOn(entry, name, text);
}

/** Whether the variable's name can be written at `namedAt` without overwriting a setting or clashing with its type. */
function isFree(data: TomlTable, path: KeyPath, { namedAt, inList }: UnplacedStandIn): boolean {
  const there = valueAt(data, namedAt);
  if (inList) return there === undefined || (Array.isArray(there) && secretsIn(there, namedAt).length === 0);
  const holder = valueAt(data, namedAt.slice(0, -1));
  return namedAt === path || (there === undefined && (holder === undefined || isTable(holder)));
}

/** The variables that `data` reads already, each with the keys that name it. */
function namedVariables(data: TomlTable): Map<string, KeyPath[]> {
  const named = new Map<string, KeyPath[]>();
  for (const { path, value } of leavesOf(data).filter((leaf) => factsAt(leaf.path).namesVariable)) {
    for (const name of [value].flat()) {
      const variable = stringAt(name, []) ?? stringAt(name, ['name']) ?? '';
      named.set(variable, [...(named.get(variable) ?? []), path]);
    }
  }
  return named;
}

const hasSecretName = (path: KeyPath): boolean => maskKey(path).some((step, depth) => step !== path[depth]);

/** Picks an environment variable to replace each secret, where possible. Different secrets never share a variable. */
export function standInsFor(data: TomlTable): StandIn[] {
  const named = namedVariables(data);
  const secrets = new Map<string, string>();
  return secretsIn(data).flatMap((secret) => {
    const candidate = hasSecretName(secret.path) ? undefined : candidateFor(data, secret);
    if (!candidate || !isFree(data, secret.path, candidate)) return [];
    const isTaken = (name: string): boolean =>
      (secrets.get(name) ?? candidate.secret) !== candidate.secret ||
      (named.get(name) ?? []).some((path) => !startsWith(path, candidate.namedAt));
    // A server expects the exact name that is listed in `env_vars`, so that name cannot be changed to avoid a clash.
    const variable = candidate.inList ? candidate.variable : freeName(candidate.variable, isTaken, '_');
    if (isTaken(variable) || !/^[A-Za-z_]\w*$/.test(variable) || maskInside(variable) !== variable) return [];
    secrets.set(variable, candidate.secret);
    return { ...candidate, path: secret.path, variable };
  });
}

/** The edits that replace a secret with a variable. The secret is removed last, so its table is not pruned as empty. */
export function standInEdits(data: TomlTable, { path, namedAt, variable, inList, keepsName }: StandIn): Edit[] {
  const naming: Edit = { op: inList ? 'append' : 'set', path: namedAt, value: variable };
  return [
    ...(stringsAt(data, namedAt).includes(variable) ? [] : [naming]),
    keepsName ? { op: 'set', path, value: variable } : { op: 'remove', path },
  ];
}
