import { entriesAt, isTable, stringAt, stringsAt, type TomlTable, valueAt } from '../../../toml/values.ts';
import type { Resolution } from '../config/resolve.ts';
import {
  DEFAULT_PERMISSIONS,
  GLOB_SCAN_MAX_DEPTH,
  NETWORK_ACCESS_KEY,
  NETWORK_PROXY,
  PERMISSIONS_KEY,
  SANDBOX_MODE,
  SANDBOX_WORKSPACE_WRITE,
  TEMP_EXCLUSIONS,
  WORKSPACE_ROOTS,
  WRITABLE_ROOTS_KEY,
} from '../keys/access.ts';
import { FEATURES_KEY } from '../keys/features.ts';

export const PROXY_FEATURE = [FEATURES_KEY, NETWORK_PROXY];

/** The top-level keys of both permission systems: the older sandbox modes, and permission profiles. */
export const ACCESS_KEYS = [SANDBOX_MODE, DEFAULT_PERMISSIONS, SANDBOX_WORKSPACE_WRITE, PERMISSIONS_KEY];

export type Grant = 'deny' | 'read' | 'write';

export interface PathRule {
  /** An absolute path, `~/…` or a name such as `:root`. With `inRoots`, it is relative to each workspace root. */
  path: string;
  inRoots: boolean;
  grant: Grant;
}

/** The file and network access of commands. Sandbox modes and permission profiles both resolve to this type. */
export interface SandboxPolicy {
  sandboxed: boolean;
  rules: PathRule[];
  /** Extra workspace roots: folders that get the same rules as the project. */
  roots: string[];
  network: boolean;
  /** The allowed and denied hosts, when Codex's proxy enforces them. */
  domains?: { allowed: string[]; denied: string[] };
  /** How many folders deep Codex looks for the files that a `**` pattern denies. */
  globDepth?: bigint;
  /** Set if commands are read-only for just one reason: no Windows sandbox is selected. */
  needsWindowsSandbox?: boolean;
}

export const READ_ONLY = ':read-only';
export const WORKSPACE = ':workspace';
export const FULL_ACCESS = ':danger-full-access';
export const BUILT_IN_PROFILES = [READ_ONLY, WORKSPACE, FULL_ACCESS];

export const SANDBOX_MODES = ['read-only', 'workspace-write', 'danger-full-access'] as const;
export type SandboxMode = (typeof SANDBOX_MODES)[number];

export const TEMP_PATHS = [':tmpdir', ':slash_tmp'];
/**
 * The folder where Linux keeps semaphores. A sandbox normally gets a private `/dev/shm`. A sandbox that limits reading
 * to listed folders gets none, so it needs a rule that makes this path writable.
 */
export const SHARED_MEMORY = '/dev/shm';
/** The folder in Codex's home that commands use for temp files under `--allow sockets`. */
export const OWN_TEMP_FOLDER = 'sandbox-tmp';
export const GUARDED_FOLDERS = ['.git', '.codex', '.agents'];
/** The table of rules relative to the workspace roots. `:project_roots` is its older name, which Codex still reads. */
const ROOT_TABLES = [':workspace_roots', ':project_roots'];

const rule = (path: string, grant: Grant, inRoots = false): PathRule => ({ path, inRoots, grant });

const NOTHING: SandboxPolicy = { sandboxed: true, rules: [], roots: [], network: false };
export const READ_ONLY_POLICY: SandboxPolicy = { ...NOTHING, rules: [rule(':root', 'read')] };
const FULL_POLICY: SandboxPolicy = { ...NOTHING, sandboxed: false, rules: [rule(':root', 'write')], network: true };
const GUARDS = GUARDED_FOLDERS.map((path) => rule(path, 'read', true));
const TEMP_RULES = TEMP_PATHS.map((path) => rule(path, 'write'));
const WORKSPACE_RULES = [...READ_ONLY_POLICY.rules, rule('.', 'write', true), ...TEMP_RULES, ...GUARDS];

export function isGlob(path: string): boolean {
  return /[*?[]/.test(path.replace(/^\\\\\?\\/, ''));
}

const isOwnTemp = (path: string): boolean => path.endsWith(`/${OWN_TEMP_FOLDER}`);

/** Whether a sandbox rule's path is a temp folder or `/dev/shm`. */
export const isTemp = (path: string): boolean => [...TEMP_PATHS, SHARED_MEMORY].includes(path) || isOwnTemp(path);

export function sameTarget(a: PathRule, b: PathRule): boolean {
  return a.path === b.path && a.inRoots === b.inRoots;
}

/** Filters `rules`, dropping each rule whose path also has a rule in `others`. */
export const rulesNotIn = (others: readonly PathRule[], rules: readonly PathRule[]): PathRule[] =>
  rules.filter((rule) => !others.some((other) => sameTarget(other, rule)));

export function denyRules(sandbox: SandboxPolicy): PathRule[] {
  return sandbox.rules.filter(({ grant }) => grant === 'deny');
}

/** The access (deny, read or write) that a rule gives to exactly this path. Rules for parent folders are ignored. */
export function exactGrant(sandbox: SandboxPolicy, path: string, inRoots = false): Grant | undefined {
  return sandbox.rules.find((known) => known.path === path && known.inRoots === inRoots)?.grant;
}

/** The `sandbox_mode` closest to this policy. Codex uses it to check a profile against `requirements.toml`. */
export function nearestMode(sandbox: SandboxPolicy): SandboxMode {
  if (!sandbox.sandboxed || exactGrant(sandbox, ':root') === 'write') return 'danger-full-access';
  return sandbox.rules.some(({ grant }) => grant === 'write') ? 'workspace-write' : 'read-only';
}

export function sandboxModePolicy(mode: string, config: TomlTable): SandboxPolicy {
  if (mode === 'danger-full-access') return FULL_POLICY;
  if (mode !== 'workspace-write') return READ_ONLY_POLICY;
  const isOn = (key: string[]): boolean => valueAt(config, key) === true;
  const excluded = Object.entries(TEMP_EXCLUSIONS).filter(([, key]) => isOn([SANDBOX_WORKSPACE_WRITE, key]));
  return {
    sandboxed: true,
    rules: WORKSPACE_RULES.filter(({ path }) => !excluded.some(([temp]) => temp === path)),
    roots: stringsAt(config, WRITABLE_ROOTS_KEY),
    network: isOn(NETWORK_ACCESS_KEY),
  };
}

/** The rules in a permission profile's own `filesystem` table, without the inherited ones. */
export function rulesIn(profile: TomlTable): PathRule[] {
  const spelt = (path: string, word: unknown, inRoots: boolean): PathRule[] => {
    const grant = word === 'none' ? 'deny' : word;
    return grant === 'deny' || grant === 'read' || grant === 'write' ? [rule(path, grant, inRoots)] : [];
  };
  return entriesAt(profile, ['filesystem']).flatMap(([key, value]) => {
    const inRoots = ROOT_TABLES.includes(key);
    if (!isTable(value)) return spelt(inRoots ? '.' : key, value, inRoots);
    return Object.entries(value).flatMap(([inner, word]) =>
      spelt(inRoots ? inner : inner === '.' ? key : `${key}/${inner}`, word, inRoots),
    );
  });
}

/** The policy of a permission profile. Undefined if the profile, or one that it extends, is not defined. */
export function profilePolicy(name: string, config: TomlTable, children: string[] = []): SandboxPolicy | undefined {
  if (name === READ_ONLY) return READ_ONLY_POLICY;
  if (name === WORKSPACE) return { ...NOTHING, rules: WORKSPACE_RULES };
  if (name === FULL_ACCESS) return children.length === 0 ? FULL_POLICY : undefined;
  const profile = valueAt(config, [PERMISSIONS_KEY, name]);
  if (!isTable(profile) || children.includes(name)) return undefined;
  const parentName = stringAt(profile, ['extends']);
  const parent = parentName === undefined ? NOTHING : profilePolicy(parentName, config, [...children, name]);
  return parent && extend(parent, profile, config);
}

function extend(parent: SandboxPolicy, profile: TomlTable, config: TomlTable): SandboxPolicy {
  const own = rulesIn(profile);
  const rules = [...rulesNotIn(own, parent.rules), ...own];
  // When a profile can write to the project, Codex keeps `GUARDED_FOLDERS` read-only unless a rule names them.
  const isGuarded = own.some(({ path, inRoots, grant }) => inRoots && path === '.' && grant === 'write');
  const network = valueAt(profile, ['network', 'enabled']);
  const depth = valueAt(profile, ['filesystem', GLOB_SCAN_MAX_DEPTH]);
  return {
    sandboxed: true,
    rules: isGuarded ? [...rules, ...rulesNotIn(rules, GUARDS)] : rules,
    roots: namesMarked(true, parent.roots, profile, [WORKSPACE_ROOTS]),
    network: typeof network === 'boolean' ? network : parent.network,
    domains: proxyIsOn(config) ? hostsAt(profile, ['network', 'domains'], parent.domains) : undefined,
    globDepth: typeof depth === 'bigint' ? depth : parent.globDepth,
  };
}

/** The names that `table` sets to `mark`, such as "allow", plus any `inherited` names that `table` does not mention. */
function namesMarked(mark: string | boolean, inherited: string[], profile: TomlTable, table: string[]): string[] {
  const own = new Map(entriesAt(profile, table));
  return [...new Set([...inherited, ...own.keys()])].filter((name) => (own.get(name) ?? mark) === mark);
}

function hostsAt(data: TomlTable, table: string[], inherited: SandboxPolicy['domains']): SandboxPolicy['domains'] {
  return {
    allowed: namesMarked('allow', inherited?.allowed ?? [], data, table),
    denied: namesMarked('deny', inherited?.denied ?? [], data, table),
  };
}

/** The hosts that Codex's proxy enforces. An entry in the proxy's own table overrides a permission profile's. */
export function proxyHosts({ sandboxed, domains }: SandboxPolicy, config: TomlTable): SandboxPolicy['domains'] {
  return sandboxed && proxyIsOn(config) ? hostsAt(config, [...PROXY_FEATURE, 'domains'], domains) : undefined;
}

export function proxyIsOn(config: TomlTable): boolean {
  const feature = valueAt(config, PROXY_FEATURE);
  return feature === true || valueAt(feature, ['enabled']) === true;
}

/** The selected permission profile and the defined profiles that it extends. Codex ignores all other profiles. */
export function selectedChain({ access, merged }: Resolution): string[] {
  const chain: string[] = [];
  let name = access.system === DEFAULT_PERMISSIONS ? access.name : undefined;
  while (name !== undefined && !chain.includes(name) && valueAt(merged, [PERMISSIONS_KEY, name]) !== undefined) {
    chain.push(name);
    name = stringAt(merged, [PERMISSIONS_KEY, name, 'extends']);
  }
  return chain;
}

/** Whether the sandbox lets commands read the shell and the system's libraries, without which none can run. */
export function canRunCommands(sandbox: SandboxPolicy): boolean {
  return sandbox.rules.some(({ path, grant }) => grant !== 'deny' && /^(:root|:minimal|\/|\/usr)$/.test(path));
}

export const readsProject = (sandbox: SandboxPolicy): boolean => (exactGrant(sandbox, '.', true) ?? 'deny') !== 'deny';

export const writesProject = (sandbox: SandboxPolicy): boolean => exactGrant(sandbox, '.', true) === 'write';

export const readsAll = (sandbox: SandboxPolicy): boolean => (exactGrant(sandbox, ':root') ?? 'deny') !== 'deny';

/** Whether commands have no /tmp, as with `--allow sockets` on Linux. */
export const hidesSlashTmp = (sandbox: SandboxPolicy): boolean =>
  hasOwnTemp(sandbox) && !readsAll(sandbox) && exactGrant(sandbox, ':slash_tmp') !== 'write';

export const hasOwnTemp = ({ rules }: Pick<SandboxPolicy, 'rules'>): boolean =>
  rules.some(({ path, grant }) => grant === 'write' && isOwnTemp(path));
