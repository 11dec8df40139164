import { onceTrusted } from '../../model/core/config/access.ts';
import { setOrRemove } from '../../model/core/config/change.ts';
import type { Resolution, ResolutionPair } from '../../model/core/config/resolve.ts';
import { KEYMAP_KEY } from '../../model/core/keys/display.ts';
import { FEATURES_KEY } from '../../model/core/keys/features.ts';
import type { StartPart, StartResult } from '../../model/engine/start-faults.ts';
import {
  accessAlone,
  grantsOnFiles,
  plainWorkspace,
  reliesOnStartUp,
  sandboxCall,
  sandboxTestLine,
} from '../../model/subjects/access/index.ts';
import { applyToData } from '../../toml/edits.ts';
import { isTable, type TomlTable, valueAt } from '../../toml/values.ts';
import { formatDocument } from '../../toml/write/format.ts';
import { type Codex, mapConcurrently, runCodex } from './run.ts';
import { isInsideSandbox, sandboxErrorIn, sandboxRemedy } from './sandbox-faults.ts';
import { putConfig, SANDBOX_TIME_LIMIT_MS, type Scratch, withSandboxHome, withScratch } from './scratch.ts';
import { startUpScriptFault } from './shell.ts';

/** Settings that keep plain `codex` from going online as it starts. */
const OFFLINE = { [FEATURES_KEY]: { plugins: false }, analytics: { enabled: false } };

const withKeymap = (keymap: TomlTable): TomlTable => applyToData(OFFLINE, [setOrRemove(KEYMAP_KEY, keymap)]);

/** Returns Codex's error about key bindings, if any. With no terminal, `codex` checks the bindings and then exits. */
async function keymapFault({ command }: Codex, scratch: Scratch): Promise<string | undefined> {
  const { stderr } = await runCodex(command, [], scratch, { env: { TERM: 'xterm' } });
  return /^Error: (.*`tui\.keymap.*?\.)(?: |$)/m.exec(stderr)?.[1];
}

/**
 * A deliberately invalid keymap, with two actions on one key. If Codex accepts it, Codex is not checking key bindings
 * at all. Older releases exit before that check when they have no terminal.
 */
const CLASH = { global: { copy: 'ctrl-t', open_transcript: 'ctrl-t' } };

async function sandboxFault({ command }: Codex, { home }: Scratch, launch: Resolution): Promise<string | undefined> {
  const [crash] = grantsOnFiles(launch);
  if (crash) return crash.message;
  const args = [...sandboxCall(launch), '--', '/bin/sh', '-c', sandboxTestLine(launch)];
  // Let the sandbox finish after Ctrl-C. If killed, it leaves its mount points, such as `.codex`, in the project.
  const options = { timeLimit: SANDBOX_TIME_LIMIT_MS, outlivesUs: true };
  const { exitCode, stderr } = await runCodex(command, args, { home, cwd: launch.setup.machine.cwd }, options);
  return exitCode === 0 ? undefined : (sandboxErrorIn(stderr) ?? `a shell ended with code ${exitCode}`);
}

const FAULT_OF = { sandbox: sandboxFault, caches: startUpScriptFault, keymap: keymapFault };

/** Builds a config with only the settings needed to test `part`. Undefined if that part cannot be tested. */
function settingsOf(part: StartPart, launch: Resolution): TomlTable | undefined {
  const { access, merged, setup } = launch;
  if (part !== 'keymap' && isInsideSandbox()) return undefined;
  if (part === 'caches') return reliesOnStartUp(launch) ? accessAlone(launch) : undefined;
  if (part === 'keymap') {
    const keymap = valueAt(merged, KEYMAP_KEY);
    return isTable(keymap) ? withKeymap(keymap) : undefined;
  }
  // The sandbox is not tried on Windows, where its first start sets it up and asks for an administrator.
  return access.sandboxed && !access.unresolved && setup.machine.platform !== 'win32' ? accessAlone(launch) : undefined;
}

/** The configs that Codex has started with successfully. Failures are not cached, since the user may fix the cause. */
const started = new Set<string>();

async function faultOf(codex: Codex, part: StartPart, launch: Resolution, config: string): Promise<string | undefined> {
  if (started.has(part + config)) return undefined;
  const tryIn = (scratch: Scratch): Promise<string | undefined> => {
    putConfig(scratch.home, config);
    return FAULT_OF[part](codex, scratch, launch);
  };
  const fault = await (part === 'keymap' ? withScratch(tryIn) : withSandboxHome(launch.setup.machine, tryIn));
  if (fault === undefined) started.add(part + config);
  return fault;
}

/** Starts one part of Codex, such as its sandbox, under each config. Configs with equal settings share one test. */
export async function startPart(
  codex: Codex,
  part: StartPart,
  launches: readonly Resolution[],
): Promise<StartResult[]> {
  const distinct = new Map<string, Resolution>();
  for (const launch of launches) {
    const settings = settingsOf(part, launch);
    const text = settings && formatDocument(settings);
    if (text !== undefined && !distinct.has(text)) distinct.set(text, launch);
  }
  const start = async ([text, launch]: [string, Resolution]): Promise<StartResult> => {
    const result = { part, profile: launch.profile, fault: await faultOf(codex, part, launch, text) };
    if (part !== 'sandbox' || result.fault === undefined) return result;
    const plain = plainWorkspace(launch);
    const plainText = formatDocument(accessAlone(plain));
    const failsAnyway = text === plainText || (await faultOf(codex, part, plain, plainText)) !== undefined;
    return { ...result, failsAnyway, remedy: sandboxRemedy(result.fault, failsAnyway) };
  };
  // Sandboxes start one at a time: each makes and removes mount points in the project, which can break another.
  return mapConcurrently([...distinct], start, part === 'sandbox' ? 1 : undefined);
}

/**
 * Starts one part of Codex, such as its sandbox, with the planned settings. A result has `isOld` if the fault also
 * occurs without the change. It has `isUnjudged` if the installed Codex did not check the key bindings.
 */
export async function tryChange(codex: Codex, part: StartPart, launches: readonly ResolutionPair[]) {
  const after = launches.map(([, is]) => onceTrusted(is));
  const starts = await startPart(codex, part, after);
  const baselines = [...launches.map(([was]) => onceTrusted(was)), ...after.map(plainWorkspace)];
  const earlier = starts.some(({ fault }) => fault) ? await startPart(codex, part, baselines) : [];
  const passed = part === 'keymap' && starts.some(({ fault }) => !fault) && after[0];
  const isUnjudged = passed && !(await faultOf(codex, part, passed, formatDocument(withKeymap(CLASH))));
  return starts.map((start) => ({ ...start, isUnjudged, isOld: earlier.some(({ fault }) => fault === start.fault) }));
}
