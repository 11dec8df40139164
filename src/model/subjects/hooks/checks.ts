import type { Edit } from '../../../toml/edits.ts';
import { formatKey } from '../../../toml/keys.ts';
import { type KeyPath, namesAt, sameValue, stringsAt, valueAt } from '../../../toml/values.ts';
import { badValue } from '../../core/checks/bad-values.ts';
import {
  type Check,
  type CheckInput,
  defineCheck,
  eachValue,
  extendCheck,
  findingOf,
  forEach,
  type Setting,
  whereWritten,
} from '../../core/checks/check.ts';
import { BAD_VALUE, RULED_OUT, UNEXPANDED_VARIABLE, UNREADABLE } from '../../core/checks/common.ts';
import { type Finding, type Fix, identityOf } from '../../core/checks/finding.ts';
import { atKey, fixBy, moveFix, setFix, topFile } from '../../core/checks/fixes.ts';
import { MISSING_PROGRAM, missingProgram, type Program, unexpandedHome } from '../../core/checks/programs.ts';
import { isProjectFile } from '../../core/config/files.ts';
import { ruledOutBy } from '../../core/config/requirements.ts';
import { type Resolution, resolve } from '../../core/config/resolve.ts';
import { type ConfigFile, type HooksFile, placeOf } from '../../core/config/setup.ts';
import { HOOKS_KEY, NOTIFY_KEY } from '../../core/keys/hooks.ts';
import { counted, listOf } from '../../core/words.ts';
import { eventMeantBy, eventNames, faultOf, hooksIn, isMadeUpEvent, looseGroups, reshapedHooks } from './handlers.ts';
import { atHookKey, type HookSource, hooksDataOf, hooksFiles, refusalOf, repairHooksJson } from './json-file.ts';
import { awaitsTrust, HOOK_STATES, hooksSwitch, loadedHooks } from './loaded.ts';

/** Moves hooks from a misspelt event to the end of the real one, since Codex identifies trusted hooks by position. */
function renaming(file: ConfigFile, from: KeyPath, to: KeyPath): Fix {
  const [groups = [], there] = [from, to].map((path) => valueAt(file.doc.data, path));
  if (there === undefined || sameValue(groups, there)) return moveFix(file, from, to);
  const mended = [groups].flat().flatMap((group) => reshapedHooks(to, group) ?? group);
  const appends = mended.map((value): Edit => ({ op: 'append', path: to, value }));
  return fixBy(file, ...appends, { op: 'commentOut', path: from });
}

function wrongEvent(file: HookSource, name: string): Finding {
  const [path, meant] = [[HOOKS_KEY, name], eventMeantBy(name)];
  return findingOf(HOOK_EVENT, {
    ...atHookKey(file, path),
    message: `Codex has no hook event ${formatKey([name])}, so these hooks never run.`,
    remedy: meant ? `Did you mean ${meant}?` : `The events are ${listOf(eventNames())}.`,
    fixes: meant && 'doc' in file ? [renaming(file, path, [HOOKS_KEY, meant])] : [],
  });
}

function looseCommand(file: HookSource, { path, hooks }: ReturnType<typeof looseGroups>[number]): Finding {
  const moved = namesAt(hooks, [0]).map((key): Edit => ({ op: 'commentOut', path: [...path, key] }));
  const wrapping = hooks && ({ op: 'set', path: [...path, 'hooks'], value: hooks, inline: true } as const);
  return findingOf(HOOK_EVENT, {
    ...atHookKey(file, [...path, 'command']),
    message: 'This command is not inside a list of hooks, so it never runs.',
    remedy: 'Write hooks = [{ type = "command", command = "…" }].',
    cause: 'unwrapped',
    fixes: wrapping && 'doc' in file ? [fixBy(file, wrapping, ...moved)] : [],
  });
}

function faultsIn(file: HookSource): Finding[] {
  const data = hooksDataOf(file);
  const skips = hooksIn(data).flatMap((hook) => faultOf(hook) ?? []);
  return [
    ...namesAt(data, [HOOKS_KEY]).flatMap((name) => (isMadeUpEvent(name) ? wrongEvent(file, name) : [])),
    ...looseGroups(data).map((group) => looseCommand(file, group)),
    ...skips.map(({ path, cause, remedy }) =>
      findingOf(SKIPPED_HOOK, { ...atHookKey(file, path), message: `Codex skips this hook: ${cause}.`, remedy, cause }),
    ),
  ];
}

function jsonFaults(file: HooksFile): Finding[] {
  if (file.fault) {
    const { line, remedy } = file.fault;
    const message = `These hooks never run. ${file.fault.message}`;
    return [findingOf(UNREADABLE, { impact: 'ignored', file: file.path, line, message, remedy })];
  }
  const refusal = refusalOf(file);
  return [...(refusal ? [findingOf(DROPPED_HOOKS, { ...refusal, file: file.path })] : []), ...faultsIn(file)];
}

function inJsonFile(file: HooksFile): Finding[] {
  const faults = jsonFaults(file);
  const repair = faults.length > 0 ? repairHooksJson(file) : undefined;
  if (!repair) return faults;
  // One fix repairs the whole file. Only the first fault that it removes offers it, so the user is asked once.
  const left = new Set(jsonFaults(repair.mended).map(identityOf));
  const first = faults.find((fault) => !left.has(identityOf(fault)));
  return faults.map((fault) => (fault === first ? { ...fault, fixes: [repair.fix] } : fault));
}

/** This check also reports `skipped-hook` and `dropped-hooks`, since a single fix repairs a whole `hooks.json`. */
const HOOK_EVENT: Check = defineCheck('hook-event', 'ignored', {
  stage: 'early',
  codexDoes: 'Never runs the hooks of a made-up event, or a command outside a `hooks` list',
  fixDoes: 'Corrects a near miss, and puts the command in a list. In `hooks.json` too',
  find: ({ setup, views }) => [
    ...views.flatMap(({ file }) => faultsIn(file)),
    ...hooksFiles(setup).flatMap(inJsonFile),
  ],
});

const SKIPPED_HOOK = defineCheck('skipped-hook', 'ignored', {
  codexDoes:
    'Skips a hook of the type `prompt` or `agent`, an empty command, and a matcher that looks ahead or is no regular expression',
});

const DROPPED_HOOKS = defineCheck('dropped-hooks', 'ignored', {
  codexDoes: 'Drops a whole `hooks.json` for one stray or repeated key, or one bad value',
  fixDoes:
    'Removes `$schema` and `version`, makes a `"//"` note the `description`, adds a missing `hooks` wrapper, merges repeated events, and corrects values such as `"5"`',
});

/** Resolves the config for plain `codex`, and for each profile that has hooks of its own. */
function launchesWithHooks({ setup, here }: CheckInput): Resolution[] {
  return [here, ...[...setup.overlays].flatMap(([name, { doc }]) => (doc.data[HOOKS_KEY] ? resolve(setup, name) : []))];
}

const eachLoadedHook = forEach(
  (input) => launchesWithHooks(input).flatMap(loadedHooks),
  ({ file, line, path }) => ({ file, line, path }),
);

const UNTRUSTED_HOOK = defineCheck('untrusted-hook', 'ignored', {
  codexDoes: 'Skips a hook that is new, or has changed since you trusted it',
  fixDoes: 'Nothing. Review it with `/hooks` in Codex',
  find: eachLoadedHook((hook) => {
    if (!awaitsTrust(hook)) return;
    const message = `Codex skips this ${hook.event} hook: it is ${HOOK_STATES[hook.state]}.`;
    return { message, remedy: 'Start Codex, and review it with /hooks.', restsOn: 'machine', cause: hook.state };
  }),
});

const RULED_OUT_HOOKS = extendCheck(RULED_OUT, {
  find: eachLoadedHook(({ event, state }, { setup: { machine, requirements } }) => {
    if (state !== 'barred') return;
    const message = `This ${event} hook never runs: ${ruledOutBy(machine, placeOf(requirements, ['allow_managed_hooks_only']))}.`;
    return { message, remedy: 'Ask your administrator.', restsOn: 'machine', cause: state };
  }),
});

const HOOKS_OFF = defineCheck('hooks-off', 'ignored', {
  stage: 'late',
  codexDoes: 'Skips every hook while `features.hooks` is `false`',
  find: (input) =>
    launchesWithHooks(input).flatMap((launch) => {
      const { path, value } = hooksSwitch(launch.effective);
      const off = value === false ? loadedHooks(launch).filter(({ state }) => state === 'off') : [];
      if (off.length === 0) return [];
      const file = valueAt(launch.merged, path) === false ? topFile(launch, path) : launch.setup.requirements;
      // Do not report a profile that switches hooks off and has none of its own: that is surely on purpose.
      if (launch.profile !== undefined && !off.some((hook) => hook.file === file.path)) return [];
      const message = `Hooks are switched off, so Codex skips the ${counted(off.length, 'hook')} that you have.`;
      return { ...atKey(file, path), message, remedy: 'Remove this line to let them run.' };
    }),
});

const SHELL_WORDS =
  /^(\.|:|cd|if|for|while|case|set|export|source|exec|eval|exit|command|type|echo|printf|test|true|false|read|trap|unset)$/;
/** Matches a word with no shell syntax in it, apart from quotes around it and `$HOME` at its start. */
const PLAIN_WORD = /\s*(?:(["'])((?:\$HOME|\$\{HOME\})?[^"'$`]+)\1|((?:\$HOME|\$\{HOME\})?[\w./~@+-]+))(?=\s|$)/gy;

const GIT_ROOT = /("?)\$\(git rev-parse --show-toplevel\)\1/;

/** Runs a check on every hook in the user's and the project's files, even in files that Codex skips. */
const eachHook = forEach(
  ({ setup, views }) =>
    [...views.map(({ file }) => file), ...hooksFiles(setup)].flatMap((file) =>
      hooksIn(hooksDataOf(file)).map((hook) => ({ ...hook, file })),
    ),
  (hook, path = [...hook.path, 'command']) => atHookKey(hook.file, path),
);

const MISSING_HOOK = extendCheck(MISSING_PROGRAM, {
  find: eachHook(({ command = '', handler, path }, input) => {
    const matches = [...command.replace(GIT_ROOT, '.').matchAll(PLAIN_WORD)];
    const words = matches.map(([, , quoted, bare]) => quoted ?? bare ?? '');
    const isReplaced = input.setup.machine.platform === 'win32' && (handler.commandWindows ?? handler.command_windows);
    if (words[0] === undefined || SHELL_WORDS.test(words[0]) || isReplaced) return;
    return missingProgram(input, { title: 'This hook', words, pathOf: () => [...path, 'command'], inShell: true });
  }),
});

function notifyProgram({ setup }: CheckInput, { file, value }: Setting): Program {
  const words = isProjectFile(setup, file.path) ? [] : stringsAt(value, []);
  return { title: NOTIFY_KEY, words, pathOf: (position) => [NOTIFY_KEY, position] };
}

const MISSING_NOTIFY = extendCheck(MISSING_PROGRAM, {
  find: whereWritten(NOTIFY_KEY, (setting, input) => missingProgram(input, notifyProgram(input, setting))),
});

const HOME_IN_NOTIFY = extendCheck(UNEXPANDED_VARIABLE, {
  stage: 'early',
  find: whereWritten(NOTIFY_KEY, (setting, input) => {
    const found = unexpandedHome(input, notifyProgram(input, setting));
    if (!found) return;
    const { path, message, remedy, meant } = found;
    return { path, message, remedy, fixes: [{ ...setFix(setting.file, path, meant), activates: [NOTIFY_KEY] }] };
  }),
});

/** Matches other agents' tool names, such as `shell` or `Read`. In Codex, hooks see these tools as "Bash". */
const OTHER_TOOL = /(?<=^|[|(^:])([Ss]hell|bash|exec_command|(local_|run_)?shell(_command)?|Read|Grep|Glob)(?=$|[|)$])/;

const IDLE_HOOK = defineCheck('idle-hook', 'ignored', {
  stage: 'doctor',
  codexDoes:
    'Runs the command unguarded when a hook needs `$CLAUDE_PROJECT_DIR`, or matches a tool such as `shell` or `Read`',
  find: eachHook(({ event, matcher = '', command = '', path }) => {
    const tool = /ToolUse|Permission/.test(event) && !/Bash|\*|\(\?i/.test(matcher) && OTHER_TOOL.exec(matcher)?.[0];
    if (tool) {
      const message = `This hook never runs for ${tool}, since Codex has no tool of that name.`;
      const remedy = 'Match "Bash": Codex runs commands and reads files with it.';
      return { path: [...path.slice(0, 3), 'matcher'], message, remedy, cause: tool };
    }
    // Skip a command that sets CLAUDE_PROJECT_DIR itself, or gives it a default.
    if (!/\$\{?CLAUDE_PROJECT_DIR\b/.test(command) || /CLAUDE_PROJECT_DIR:?[=-]/.test(command)) return;
    const message = 'This hook needs $CLAUDE_PROJECT_DIR, which Codex does not set. If the hook fails, Codex goes on.';
    return { message, remedy: 'Write $(git rev-parse --show-toplevel) in its place.', cause: 'unset' };
  }),
});

const OTHER_TOOLS_HOOKS = extendCheck(BAD_VALUE, {
  stage: 'early',
  find: eachValue((entry) => {
    const meant = reshapedHooks(entry.path, entry.value);
    return meant ? badValue(entry, { meant }) : undefined;
  }),
});

export const HOOK_CHECKS: readonly Check[] = [
  HOOK_EVENT,
  SKIPPED_HOOK,
  DROPPED_HOOKS,
  OTHER_TOOLS_HOOKS,
  HOME_IN_NOTIFY,
  HOOKS_OFF,
  UNTRUSTED_HOOK,
  RULED_OUT_HOOKS,
  IDLE_HOOK,
  MISSING_NOTIFY,
  MISSING_HOOK,
];
