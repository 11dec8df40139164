import type { FileAnswers } from '../../model/answers.ts';
import type { ModelInfo } from '../../model/catalog.ts';
import { fileAt, type Setup } from '../../model/config/setup.ts';
import { UsageFailure } from '../../model/failure.ts';
import { checkModelName } from '../../model/names.ts';
import type { Machine } from '../../model/paths.ts';
import { NO_KEY, RETIRED_POLICIES } from '../../model/settings.ts';
import { type AccessChoice, currentAccess, visibleDefinitions } from '../../model/subjects/access/choice.ts';
import { deniedPaths } from '../../model/subjects/access/denied.ts';
import { PROJECT_EDIT } from '../../model/subjects/access/env-files.ts';
import { hostName } from '../../model/subjects/access/hosts.ts';
import { hiddenBy, hiding, keepingSecrets, recommendedAccess } from '../../model/subjects/access/offers.ts';
import { BUILT_IN_PROFILES, FULL_ACCESS, SANDBOX_MODES } from '../../model/subjects/access/policy.ts';
import type { Selector } from '../../model/subjects/access/resolve.ts';
import { modeAnswers } from '../../model/subjects/access/saved-answers.ts';
import { tickConflict } from '../../model/subjects/access/tick-conflicts.ts';
import { ALLOW_TICKS, HIDE_TICKS, NONE } from '../../model/subjects/access/ticks.ts';
import { WINDOWS_SANDBOXES } from '../../model/subjects/access/windows.ts';
import { GRANULAR_SWITCHES, granularPolicy } from '../../model/subjects/approval/policy.ts';
import { effortWords } from '../../model/subjects/models/efforts.ts';
import { RULE_SETS } from '../../model/subjects/rules/sets.ts';
import { didYouMean, quotedChoices } from '../../model/words.ts';
import { namesAt, type TomlValue } from '../../toml/values.ts';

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

/** A typed folder as it goes into the config. */
type SpellFolder = (typed: string, system: Selector) => string;

function oneOf<Word extends string>(flag: string, typed: string, words: readonly Word[]): Word {
  const word = words.find((known) => known === typed);
  if (word !== undefined) return word;
  throw new UsageFailure(`${flag} cannot be "${typed}".`, `${didYouMean(typed, words)}Use ${quotedChoices(words)}.`);
}

function readApproval(typed: string): TomlValue {
  const retired = RETIRED_POLICIES.get(typed);
  if (retired) throw new UsageFailure(`--approval cannot be "${typed}": Codex has retired it.`, retired);
  const [word = '', list] = typed.split(/(?<=^granular):/);
  if (oneOf('--approval', word, ['on-request', 'never', 'granular', NO_KEY]) !== 'granular') return word;
  const keys = GRANULAR_SWITCHES.map(({ key }) => key);
  const usual = GRANULAR_SWITCHES.flatMap(({ key, required }) => (required ? key : []));
  return granularPolicy(
    list?.split(',').flatMap((key) => (key ? oneOf('A switch of --approval granular', key, keys) : [])) ?? usual,
  );
}

export function readRuleSets(typed: string | undefined): string[] | undefined {
  const words = [...RULE_SETS.map(({ id }) => id), 'none'];
  return typed
    ?.split(',')
    .map((word) => oneOf('--rules', word.trim(), words))
    .filter((word) => word !== 'none');
}

function namedAccess(
  { permissions, sandbox, writable }: SettingFlags,
  setup: Setup,
  file: string,
): AccessChoice | undefined {
  if (permissions !== undefined && sandbox !== undefined) {
    throw new UsageFailure(
      '--permissions and --sandbox are two systems, and Codex obeys only one.',
      'Give one of them.',
    );
  }
  const defined = namesAt(visibleDefinitions(setup, file), ['permissions']);
  if (permissions !== undefined && defined.includes(permissions))
    return { system: 'default_permissions', name: permissions };
  if ((permissions ?? sandbox) === NO_KEY) return { system: 'default' };
  if (sandbox !== undefined) {
    // `--writable` is one more folder, beside those that the file lists.
    const refine = writable && modeAnswers(fileAt(setup, file).doc.data);
    return { system: 'sandbox_mode', name: oneOf('--sandbox', sandbox, SANDBOX_MODES), refine };
  }
  if (permissions === undefined) return undefined;
  const words = new Set([...BUILT_IN_PROFILES.map((name) => name.slice(1)), PROJECT_EDIT, ...defined]);
  const word = BUILT_IN_PROFILES.includes(permissions) ? permissions : oneOf('--permissions', permissions, [...words]);
  return { system: 'default_permissions', name: BUILT_IN_PROFILES.includes(`:${word}`) ? `:${word}` : word };
}

/** A list after its flag has added to it. Each value can hold several words, and `none` clears what came before. */
function added<Word>(
  old: Word[] | undefined,
  typed: string[] | undefined,
  read: (word: string) => Word,
): Word[] | undefined {
  if (!typed) return old;
  const words = typed.flatMap((list) => list.split(',')).map((word) => word.trim());
  const start = words.lastIndexOf(NONE);
  return [...new Set([...(start < 0 ? (old ?? []) : []), ...words.slice(start + 1).map(read)])];
}

function refined(choice: AccessChoice, given: SettingFlags, folder: SpellFolder, machine: Machine): AccessChoice {
  const { network, writable } = given;
  const denied = given.deny?.flatMap((typed) => deniedPaths(typed, machine));
  const flags = hasTicks(given) ? '--allow, --hide and --host' : '--network, --writable and --deny';
  if (choice.system === 'default')
    throw new UsageFailure(`${flags} need something to refine.`, 'Add --permissions workspace, or another profile.');
  if (choice.name === FULL_ACCESS || choice.name === 'danger-full-access') {
    throw new UsageFailure(
      `${flags} do nothing without a sandbox.`,
      'Leave them out, or choose --permissions workspace.',
    );
  }
  if (choice.system === 'sandbox_mode' && denied) {
    throw new UsageFailure('The older sandbox modes cannot deny a path.', 'Use --deny with --permissions.');
  }
  if (choice.system === 'sandbox_mode' && choice.name === 'read-only' && (network || writable)) {
    throw new UsageFailure(
      'Codex ignores --network and --writable in the read-only sandbox mode.',
      'Use --sandbox workspace-write, or --permissions read-only.',
    );
  }
  const joined = (old?: string[], more?: string[]): string[] | undefined =>
    more ? [...new Set([...(old ?? []), ...more])] : old;
  const { refine = {} } = choice;
  const hosts = added(refine.hosts, given.host, hostName);
  const allow = added(refine.allow, given.allow, (word) => oneOf('--allow', word, ALLOW_TICKS));
  const hide = added(hiddenBy(choice), given.hide, (word) => oneOf('--hide', word, HIDE_TICKS));
  const result = {
    ...choice,
    refine: {
      ...refine,
      ...(allow && { allow }),
      ...(hosts && { hosts }),
      network: network ?? (given.host && hosts?.length ? undefined : refine.network),
      writable: joined(
        refine.writable,
        writable?.map((typed) => folder(typed, choice.system)),
      ),
      denied: joined(refine.denied, denied),
    },
  };
  return given.hide && hide ? hiding(result, hide) : result;
}

const hasTicks = ({ allow, hide, host }: SettingFlags): boolean => (allow ?? hide ?? host) !== undefined;

function accessFrom(
  flags: SettingFlags,
  setup: Setup,
  file: string,
  folder: SpellFolder,
  preselected?: AccessChoice,
): AccessChoice | undefined {
  const named = namedAccess(flags, setup, file);
  if (!hasTicks(flags) && (flags.network ?? flags.writable ?? flags.deny) === undefined) return named;
  const present = preselected ?? currentAccess(setup, file);
  const start = named ?? (present.system === 'default' && hasTicks(flags) ? recommendedAccess(setup, file) : present);
  const choice = refined(
    start.system === 'default' || !flags.hide ? start : keepingSecrets(setup, file, start),
    flags,
    folder,
    setup.machine,
  );
  const conflict = tickConflict(setup, file, choice);
  if (conflict) throw new UsageFailure(conflict.message, conflict.remedy);
  return choice;
}

/** `preselected` is the access to refine when the flags name none. */
export function readFlags(
  flags: SettingFlags,
  setup: Setup,
  file: string,
  models: readonly ModelInfo[],
  folder: SpellFolder,
  preselected?: AccessChoice,
): FileAnswers {
  const read = <Value>(typed: string | undefined, parse: (typed: string) => Value): Value | null | undefined =>
    typed === undefined ? undefined : typed === NO_KEY ? null : parse(typed);
  const answers: FileAnswers = {
    model: read(flags.model, checkModelName),
    effort: read(flags.effort, (typed) => oneOf('--effort', typed, effortWords(models))),
    approval: read(flags.approval, readApproval),
    access: accessFrom(flags, setup, file, folder, preselected),
    windowsSandbox:
      flags.windowsSandbox === undefined
        ? undefined
        : oneOf('--windows-sandbox', flags.windowsSandbox, WINDOWS_SANDBOXES),
  };
  return Object.fromEntries(Object.entries(answers).filter(([, answer]) => answer !== undefined));
}
