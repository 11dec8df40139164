import { dirname, isAbsolute, relative, sep } from 'node:path';
import { allEfforts, effortWords, type ModelInfo, SNAPSHOT_CATALOG } from '../../model/core/catalog.ts';
import { type Selector, WINDOWS_SANDBOXES } from '../../model/core/config/access.ts';
import { askedAbout } from '../../model/core/config/approval.ts';
import { isProjectFile } from '../../model/core/config/files.ts';
import type { Setup } from '../../model/core/config/setup.ts';
import { Failure, UsageFailure } from '../../model/core/failure.ts';
import type { AccessBase, AccessChoice, FileAnswers, TickFlag, TickWords } from '../../model/core/forms/answers.ts';
import { DEFAULT_PERMISSIONS, SANDBOX_MODE } from '../../model/core/keys/access.ts';
import { AUTO_REVIEW, GRANULAR_SWITCHES, granularPolicy, RETIRED_POLICIES } from '../../model/core/keys/approval.ts';
import { NO_KEY } from '../../model/core/keys/row.ts';
import { isHomeRelative, isWithin, type Machine, resolvePath, shortPath } from '../../model/core/machine.ts';
import { checkModelName } from '../../model/core/names.ts';
import { BUILT_IN_PROFILES, SANDBOX_MODES } from '../../model/core/sandbox/policy.ts';
import {
  asTyped,
  deniedPaths,
  HOSTS_TICK,
  hostName,
  NONE,
  namesEnvFiles,
  PROJECT_EDIT,
  planAccess,
  profileBase,
  siteOf,
  systemFor,
  tickIds,
  visibleProfiles,
} from '../../model/subjects/access/index.ts';
import { AZURE_VARIABLE, providerAnswers } from '../../model/subjects/providers/index.ts';
import { RULE_SETS } from '../../model/subjects/rules/index.ts';
import { realFolder } from '../../system/machine.ts';
import { isTable, type TomlValue } from '../../toml/values.ts';
import { badChoice } from './session.ts';

/** The flags that `init` and `profile add` share. */
export interface SettingFlags {
  provider?: string;
  model?: string;
  effort?: string;
  approval?: string;
  permissions?: string;
  sandbox?: string;
  network?: boolean;
  writable?: string[];
  deny?: string[];
  allow?: string[];
  hide?: string[];
  host?: string[];
  windowsSandbox?: string;
}

function existingFolder(machine: Machine, typed: string): string {
  try {
    return realFolder(machine.cwd, typed && resolvePath(machine, machine.cwd, typed));
  } catch (error) {
    throw error instanceof Failure ? new UsageFailure(error.message, error.remedy, error.place) : error;
  }
}

/**
 * Turns a `--writable` folder into the path to write in `file`. A project's config is shared, so it gets only paths
 * that work on other machines: relative ones, or ones that start with `~`.
 */
export function writableFolder(setup: Setup, file: string, typed: string, system: Selector): string {
  const { machine, project } = setup;
  const real = existingFolder(machine, typed);
  // Refuse the root folder: Codex would search the whole disk for denied files, and every command would fail.
  if (dirname(real) === real)
    throw new UsageFailure('The whole disk cannot be a writable folder.', 'Name the folders that commands need.');
  const isShared = isProjectFile(setup, file);
  const isRelative = !isHomeRelative(typed) && !isAbsolute(typed);
  const isInside = (folder: string): boolean => isWithin(machine.platform, folder, real);
  const from = (folder: string): string => relative(folder, real).replaceAll(sep, '/') || '.';

  // With `sandbox_mode`, Codex resolves a relative path from the folder of the config file.
  if (isShared && system === SANDBOX_MODE && (isRelative || isInside(project.root))) return from(dirname(file));
  if ((isRelative || isShared) && isInside(project.root)) {
    if (system === DEFAULT_PERMISSIONS && isInside(machine.cwd)) return from(machine.cwd);
    throw new UsageFailure(
      `"${typed}" is a relative path, which this access cannot hold.`,
      "Give the whole path for only this folder. For that name in every project, run this at the repository's root with --permissions workspace.",
    );
  }
  if (isHomeRelative(typed) && !typed.includes('..')) return typed.replace(/(?<=.)\/+$/, '');
  if (!isShared) return real;
  if (!isRelative && isInside(machine.home)) return shortPath(machine, real);
  throw new UsageFailure(
    `"${typed}" is outside the project, so it would be another folder on another machine.`,
    'Leave out --project to allow it in your own config.',
  );
}

/** Turns a folder that the user typed into the path to write in the config. */
type SpellFolder = (typed: string, system: Selector) => string;

function oneOf<Word extends string>(flag: string, typed: string, words: readonly Word[]): Word {
  const word = words.find((known) => known === typed);
  if (word === undefined) throw badChoice(flag, typed, words);
  return word;
}

function readApproval(typed: string): TomlValue {
  const retired = RETIRED_POLICIES.get(typed);
  if (retired) throw new UsageFailure(`--approval cannot be "${typed}": Codex has retired it.`, retired);
  const [word = '', list] = typed.split(/(?<=^granular):/);
  if (oneOf('--approval', word, ['on-request', 'never', AUTO_REVIEW, 'granular', NO_KEY]) !== 'granular') return word;
  const keys = GRANULAR_SWITCHES.map(({ key }) => key);
  const usual = GRANULAR_SWITCHES.flatMap(({ key, required }) => (required ? key : []));
  return granularPolicy(
    list?.split(',').flatMap((key) => (key ? oneOf('A switch of --approval granular', key, keys) : [])) ?? usual,
  );
}

export function readRuleSets(typed: string | undefined): string[] | undefined {
  const words = [...RULE_SETS.map(({ id }) => id), NONE];
  return typed?.split(',').flatMap((word) => (word.trim() === NONE ? [] : oneOf('--rules', word.trim(), words)));
}

function namedBase({ permissions, sandbox }: SettingFlags, setup: Setup, file: string): AccessBase | undefined {
  const defined = permissions === undefined ? [] : Object.keys(visibleProfiles(setup, file));
  if (permissions !== undefined && defined.includes(permissions)) return profileBase(permissions);
  if ((permissions ?? sandbox) === NO_KEY) return { system: 'default' };
  if (sandbox !== undefined) return { system: SANDBOX_MODE, name: oneOf('--sandbox', sandbox, SANDBOX_MODES) };
  if (permissions === undefined) return undefined;
  const words = new Set([...BUILT_IN_PROFILES.map((name) => name.slice(1)), PROJECT_EDIT, ...defined]);
  const word = BUILT_IN_PROFILES.includes(permissions) ? permissions : oneOf('--permissions', permissions, [...words]);
  return profileBase(BUILT_IN_PROFILES.includes(`:${word}`) ? `:${word}` : word);
}

function accessFrom(flags: SettingFlags, setup: Setup, file: string, folder: SpellFolder): AccessChoice | undefined {
  const base = namedBase(flags, setup, file);
  const clears: TickFlag[] = flags.network === false ? ['network'] : [];
  /** Reads a repeatable flag such as `--allow`. The value `none` clears earlier values and those in the config. */
  const itemsOf = (flag: TickFlag, words: string[] | undefined): string[] | undefined => {
    if (words?.includes(NONE)) clears.push(flag);
    return words?.slice(words.lastIndexOf(NONE) + 1);
  };
  const wordsOf = (flag: 'allow' | 'hide' | 'host'): string[] | undefined => {
    const words = flags[flag]?.flatMap((list) => list.split(',').map((word) => word.trim()));
    return itemsOf(flag, words);
  };
  const folders = itemsOf('writable', flags.writable);
  const words: Partial<TickWords> = {
    allow: wordsOf('allow')?.map((word) => oneOf('--allow', word, tickIds('allow'))),
    hide: wordsOf('hide')?.map((word) => oneOf('--hide', word, tickIds('hide'))),
    host: wordsOf('host')?.map(hostName),
    network: flags.network ? ['network'] : undefined,
    deny: itemsOf('deny', flags.deny)?.flatMap((typed) => deniedPaths(typed, setup.machine)),
  };
  if (!base && !flags.writable && clears.length === 0 && Object.values(words).every((list) => !list)) return undefined;
  const choice = { base, clears, ...words };
  const keepsHosts = !base && !clears.includes('host') && HOSTS_TICK.read(siteOf(setup, file)).length > 0;
  if (flags.network === false && (keepsHosts || words.host?.length))
    throw new UsageFailure(
      'Named hosts cannot be had with the network off.',
      'Give one of the two. `--host none` clears the hosts.',
    );
  const writable = folders?.map((typed) => folder(typed, systemFor(setup, file, choice)));
  const { conflict } = planAccess(setup, file, { ...choice, writable });
  if (conflict) throw conflict;
  return { ...choice, writable };
}

/** Validates the setting flags, except `--provider`, and turns them into the answers that the wizard would give. */
export function readFlags(
  flags: SettingFlags,
  setup: Setup,
  file: string,
  models: readonly ModelInfo[],
  folder: SpellFolder,
): FileAnswers {
  const read = <Value>(typed: string | undefined, parse: (typed: string) => Value): Value | null | undefined =>
    typed === undefined ? undefined : typed === NO_KEY ? null : parse(typed);
  const sandboxKind = flags.windowsSandbox;
  const answers: FileAnswers = {
    model: read(flags.model, checkModelName),
    effort: read(flags.effort, (typed) => oneOf('--effort', typed, effortWords(models))),
    approval: read(flags.approval, readApproval),
    access: accessFrom(flags, setup, file, folder),
    windowsSandbox: sandboxKind === undefined ? undefined : oneOf('--windows-sandbox', sandboxKind, WINDOWS_SANDBOXES),
  };
  return Object.fromEntries(Object.entries(answers).filter(([, answer]) => answer !== undefined));
}

/** The models to validate `--effort` against. Codex is asked for its list only if no built-in model has `effort`. */
async function modelsFor(effort: string | undefined): Promise<ModelInfo[]> {
  const { models } = SNAPSHOT_CATALOG;
  if (effort === undefined || allEfforts(models).includes(effort)) return models;
  const installed = await (await import('../../system/codex/catalog.ts')).installedCatalog();
  return 'models' in installed ? [...models, ...installed.models] : models;
}

export async function answersFromFlags(flags: SettingFlags, setup: Setup, file: string): Promise<FileAnswers> {
  const { provider } = flags;
  const folder: SpellFolder = (typed, system) => writableFolder(setup, file, typed, system);
  const answers = readFlags(flags, setup, file, await modelsFor(flags.effort), folder);
  const implied = provider === undefined ? {} : providerAnswers(setup, file, provider, process.env[AZURE_VARIABLE]);
  if (answers.access && namesEnvFiles(answers.access))
    answers.access.envFiles = (await import('../../system/scan.ts')).findEnvFiles(setup.project);
  return { ...implied, ...answers };
}

function accessWords(choice: AccessChoice): string[] {
  const { base, clears = [], network, writable = [], deny = [] } = choice;
  const cleared = (flag: TickFlag): string[] => (clears.includes(flag) ? [NONE] : []);
  const list = (flag: 'allow' | 'hide' | 'host'): string[] => {
    const words = [...cleared(flag), ...(choice[flag] ?? [])];
    return words.length > 0 ? [`--${flag}`, words.join()] : [];
  };
  const asPath = (item: string): string => (item === NONE ? `./${item}` : item);
  const paths = (flag: 'writable' | 'deny', items: string[]): string[] =>
    [...cleared(flag), ...items.map(asPath)].flatMap((item) => [`--${flag}`, item]);
  return [
    ...(base ? [base.system === SANDBOX_MODE ? '--sandbox' : '--permissions', base.name ?? NO_KEY] : []),
    ...(network?.length ? ['--network'] : clears.includes('network') ? ['--no-network'] : []),
    ...paths('writable', writable),
    ...paths('deny', deny.map(asTyped)),
    ...(['allow', 'hide', 'host'] as const).flatMap(list),
  ];
}

/** The command-line flags that produce these answers: the reverse of `readFlags`. */
export function flagsForAnswers({ provider, model, effort, approval, access, windowsSandbox }: FileAnswers): string[] {
  const flag = (name: string, word: TomlValue | null | undefined): string[] =>
    word === undefined ? [] : [name, String(word ?? NO_KEY)];
  return [
    ...flag('--provider', provider === null ? null : provider?.id),
    ...flag('--model', model),
    ...flag('--effort', effort),
    ...flag(
      '--approval',
      approval && isTable(approval) ? `granular:${askedAbout(approval).map(({ key }) => key)}` : approval,
    ),
    ...(access ? accessWords(access) : []),
    ...flag('--windows-sandbox', windowsSandbox),
  ];
}
