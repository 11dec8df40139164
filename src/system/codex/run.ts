import { availableParallelism } from 'node:os';
import { execa } from 'execa';
import type { Unchecked } from '../../model/core/verdict.ts';
import { INSTALL_COMMAND, isOlder, OLDEST_SUPPORTED, upgradeAdvice } from '../../model/core/versions.ts';
import { attempt, explainError } from '../errors.ts';
import { host } from '../host.ts';
import { locateCodex } from '../locate-codex.ts';
import { type Scratch, withScratch } from './scratch.ts';

export interface Codex {
  command: string;
  version: string;
}

const IS_WINDOWS = process.platform === 'win32';
const MAX_OUTPUT = 16 * 1024 * 1024;

export const UNEXPECTED_ANSWER = '`codex` gave an answer that makes no sense';

/** Thrown when Codex gives no usable answer. The message completes "Codex's check did not run: …". */
export class NoAnswer extends Error {}

/** Keeps traces and colour out of Codex's output. */
const PLAIN_OUTPUT = { RUST_BACKTRACE: '0', RUST_LIB_BACKTRACE: '0', RUST_LOG: 'off', NO_COLOR: '1' };

/** The default time limit in ms. A call takes under a second, but a Windows virus scanner may first read the binary. */
let usualTimeLimit = IS_WINDOWS ? 30_000 : 3000;

/** Gives all later Codex calls more time. Call it when a command cannot go ahead without Codex's answer. */
export function waitLongerForCodex(): void {
  usualTimeLimit = Math.max(usualTimeLimit, 10_000);
}

interface RunOptions {
  timeLimit?: number;
  env?: Record<string, string>;
  /** If true, the process is left to finish when codex-setup is interrupted. */
  outlivesUs?: boolean;
}

export async function runCodex(
  command: string,
  args: readonly string[],
  { home, cwd }: Scratch,
  { timeLimit = usualTimeLimit, env, outlivesUs }: RunOptions = {},
): Promise<{ exitCode: number; stdout: string; stderr: string }> {
  const child = execa(command, args, {
    cwd,
    env: { CODEX_HOME: home, ...PLAIN_OUTPUT, ...env },
    stdin: 'ignore',
    timeout: timeLimit,
    maxBuffer: MAX_OUTPUT,
    killSignal: 'SIGKILL',
    detached: !IS_WINDOWS,
    reject: false,
  });
  // Kill the whole process group. `codex` is often a wrapper script, and execa would kill only the script and then wait
  // for the pipes that its children hold.
  const stopAll = (): void => {
    attempt(() => (IS_WINDOWS ? child.kill() : child.pid && process.kill(-child.pid, 'SIGKILL')));
    child.stdout.destroy();
    child.stderr.destroy();
  };
  let afterExit: NodeJS.Timeout | undefined;
  child.once('exit', () => {
    afterExit = setTimeout(stopAll, child.killed ? 0 : timeLimit);
  });
  // Kill Codex before its scratch folder is deleted.
  if (!outlivesUs) process.prependListener('exit', stopAll);
  const { exitCode, signal, stdout, stderr, timedOut, isMaxBuffer } = await child;
  process.off('exit', stopAll);
  clearTimeout(afterExit);
  if (isMaxBuffer) throw new NoAnswer(UNEXPECTED_ANSWER);
  // If Codex exited by itself, use its output even after the time limit. We may have been too busy to read it sooner.
  if (exitCode !== undefined) return { exitCode, stdout, stderr };
  if (timedOut) throw new NoAnswer(`\`codex\` did not answer within ${timeLimit / 1000} seconds`);
  throw new NoAnswer(signal ? `\`codex\` crashed (${signal})` : '`codex` could not be started');
}

async function printedVersion(command: string): Promise<string | undefined> {
  const { stdout } = await withScratch((scratch) => runCodex(command, ['--version'], scratch));
  return /^codex\S* (\d+\.\d+\.\d+[\w.-]*)/m.exec(stdout)?.[1];
}

async function identify(): Promise<Codex | Unchecked> {
  const located = locateCodex();
  if (!located) return { state: 'missing', reason: `Codex is not installed (${INSTALL_COMMAND})` };
  const { command } = located;
  const version = located.version ?? (await printedVersion(command));
  if (!version) throw new NoAnswer('`codex --version` did not print a version');
  if (!isOlder(version, OLDEST_SUPPORTED)) return { command, version };
  const upgrade = `Upgrade it (${upgradeAdvice(host.realPath(command) ?? command)}): it may not read what codex-setup writes`;
  return { state: 'too-old', reason: `Codex ${version} is older than ${OLDEST_SUPPORTED}. ${upgrade}` };
}

let known: Promise<Codex | Unchecked> | undefined;

/** Calls `question` with the installed Codex, or returns why Codex is unusable. One failure fails all later calls. */
export async function askCodex<Answer>(question: (codex: Codex) => Promise<Answer>): Promise<Answer | Unchecked> {
  try {
    known ??= identify();
    const codex = await known;
    return 'state' in codex ? codex : await question(codex);
  } catch (error) {
    const isSystemError = error instanceof Error && 'syscall' in error;
    if (!(error instanceof NoAnswer || isSystemError)) throw error;
    const reason = isSystemError ? `Cannot use the temp folder: ${explainError(error)[0]}` : error.message;
    const failed: Unchecked = { state: 'failed', reason };
    known = Promise.resolve(failed);
    return failed;
  }
}

/** Maps `items`, running at most one task per CPU core, so that no task is slowed enough to hit its time limit. */
export async function mapConcurrently<Item, Result>(
  items: readonly Item[],
  run: (item: Item) => Promise<Result>,
  atOnce = availableParallelism(),
): Promise<Result[]> {
  const results: Result[] = [];
  const queue = items.entries();
  const worker = async (): Promise<void> => {
    for (const [index, item] of queue) results[index] = await run(item);
  };
  await Promise.all(Array.from({ length: atOnce }, worker));
  return results;
}
