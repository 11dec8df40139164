import { once } from 'node:events';
import type { Readable } from 'node:stream';
import spawn from 'cross-spawn';
import type { Unchecked } from '../../model/verdict.ts';
import { INSTALL_COMMAND, isOlder, OLDEST_SUPPORTED, upgradeAdvice } from '../../model/versions.ts';
import { attempt, explainError } from '../errors.ts';
import { host } from '../host.ts';
import { locateCodex } from './locate.ts';
import { type Scratch, withScratch } from './scratch.ts';

export interface Codex {
  command: string;
  version: string;
}

interface CodexOutput {
  exitCode: number;
  stdout: string;
  stderr: string;
}

const IS_WINDOWS = process.platform === 'win32';
/** Our calls take a few hundredths of a second. On Windows a virus scanner may first read all of the binary. */
const TIME_LIMIT_MS = IS_WINDOWS ? 30_000 : 3000;
const LONG_TIME_LIMIT_MS = Math.max(TIME_LIMIT_MS, 10_000);
const TICK_MS = 100;
const MAX_OUTPUT = 16 * 1024 * 1024;

const NOT_STARTED = '`codex` could not be started';
export const NONSENSE = '`codex` gave an answer that makes no sense';

/** Codex gave no answer that means anything. The message completes "Codex's check did not run: …". */
export class NoAnswer extends Error {}

/** These point Codex at a home, and keep traces and colour out of what it says. */
export function codexVariables(home: string): Record<string, string> {
  return { CODEX_HOME: home, RUST_BACKTRACE: '0', RUST_LIB_BACKTRACE: '0', RUST_LOG: 'off', NO_COLOR: '1' };
}

let usualTimeLimit = TIME_LIMIT_MS;

/** For a run that cannot go ahead without Codex's answer. */
export function waitLongerForCodex(): void {
  usualTimeLimit = LONG_TIME_LIMIT_MS;
}

/** Windows has no process groups, but has a program that follows a process's children. */
function killWithChildren(pid: number): void {
  if (IS_WINDOWS) spawn.sync(`${process.env.SystemRoot}\\System32\\taskkill.exe`, ['/f', '/t', '/pid', `${pid}`]);
  attempt(() => process.kill(IS_WINDOWS ? pid : -pid, 'SIGKILL'));
}

interface RunOptions {
  timeLimit?: number;
  env?: Record<string, string>;
  /** It is left to finish when we are interrupted. */
  outlivesUs?: boolean;
}

/** Reads a stream. What it returns gives the text without its last line break, or nothing if there was too much. */
function collect(stream: Readable | null, onTooMuch: () => void): () => string | undefined {
  let text = '';
  stream?.setEncoding('utf8').on('data', (part) => {
    text += part;
    if (text.length > MAX_OUTPUT) onTooMuch();
  });
  return () => (text.length > MAX_OUTPUT ? undefined : text.replace(/\r?\n$/, ''));
}

export async function runCodex(
  command: string,
  args: readonly string[],
  { home, cwd }: Scratch,
  { timeLimit = usualTimeLimit, env, outlivesUs }: RunOptions = {},
): Promise<CodexOutput> {
  const child = attempt(() =>
    spawn(command, args, {
      cwd,
      env: { ...process.env, ...codexVariables(home), ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
      detached: !IS_WINDOWS,
      windowsHide: true,
    }),
  );
  if (!child) throw new NoAnswer(NOT_STARTED);
  // `codex` is often a wrapper script, whose children would outlive it and hold its pipes open.
  const stop = (): void => {
    const { pid } = child;
    if (pid !== undefined) killWithChildren(pid);
    child.stdout?.destroy();
    child.stderr?.destroy();
  };
  let waited = 0;
  // Counted in ticks, so that time in which we were too busy to read its answer is not held against Codex.
  const clock = setInterval(() => {
    waited += TICK_MS;
    if (waited >= timeLimit) stop();
  }, TICK_MS);
  // Ahead of the listener that removes the folder it runs in.
  if (!outlivesUs) process.prependListener('exit', stop);
  const outputs = [collect(child.stdout, stop), collect(child.stderr, stop)];
  const [exitCode, signal] = await once(child, 'close').catch(() => [null]);
  const [stdout, stderr] = outputs.map((text) => text());
  process.off('exit', stop);
  clearInterval(clock);
  if (stdout === undefined || stderr === undefined) throw new NoAnswer(NONSENSE);
  if (waited >= timeLimit) throw new NoAnswer(`\`codex\` did not answer within ${timeLimit / 1000} seconds`);
  if (exitCode === null) throw new NoAnswer(signal ? `\`codex\` crashed (${signal})` : NOT_STARTED);
  return { exitCode, stdout, stderr };
}

async function identify(): Promise<Codex | Unchecked> {
  const located = locateCodex();
  if (!located) return { state: 'missing', reason: `Codex is not installed (${INSTALL_COMMAND})` };
  const { command } = located;
  const printed = async (): Promise<string | undefined> =>
    /^codex\S* (\d+\.\d+\.\d+[\w.-]*)/m.exec(
      (await withScratch((scratch) => runCodex(command, ['--version'], scratch))).stdout,
    )?.[1];
  const version = located.version ?? (await printed());
  if (!version) throw new NoAnswer('`codex --version` did not print a version');
  // A build from source calls itself 0.0.0.
  if (version === '0.0.0' || !isOlder(version, OLDEST_SUPPORTED)) return { command, version };
  const upgrade = `Upgrade it (${upgradeAdvice(host.realPath(command) ?? command)}): it may not read what codex-setup writes`;
  return { state: 'too-old', reason: `Codex ${version} is older than ${OLDEST_SUPPORTED}. ${upgrade}` };
}

let known: Promise<Codex | Unchecked> | undefined;

/** Asks the installed Codex, or says why it cannot be asked. One that failed once is not waited for again. */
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
