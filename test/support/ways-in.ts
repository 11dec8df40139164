import { spawn } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { talkTo } from './app-server.ts';
import { OLDEST } from './codex.ts';
import { isolate, serverCopyMounts } from './isolated.ts';
import { resultOf, serveModel } from './model.ts';
import { inTerminal, KEY } from './terminal.ts';

export { SERVER_URL } from './isolated.ts';

/** Plain `codex` in a terminal, `codex exec`, and the app-server as an editor drives it. */
export const WAYS_IN = ['plain', 'exec', 'editor'];

const PROMPT = 'Go on.';

const TRUST_QUESTION = /^› 1\. (Trust and continue|Yes, continue)/m;
const APPROVAL_QUESTION = /^› 1\. Yes, (proceed|just this once)/m;
/** Shown in a folder that the config marks as untrusted. */
const RESTRICTED_NOTICE = /^› 1\. Open restricted/m;

async function throughPlain(world, { cwd, env, args, trust }, session) {
  const command = world.release.binary;
  const terminal = inTerminal(world, [...args, PROMPT], { command, cwd, env, cols: 120, rows: 50 });
  // The emulator answers Codex's questions about the terminal, such as where the cursor is.
  terminal.emulator.onData(terminal.send);
  let exited = false;
  terminal.exited.then(() => {
    exited = true;
  });
  const shows = (question) => !exited && question.test(terminal.screen());
  /** Codex drops a key that comes just after a question appears, so Enter is repeated. */
  const accept = async (question) => {
    for (let waited = 0; shows(question); waited += 10) {
      if (waited % 100 === 0) terminal.send(KEY.enter);
      await setTimeout(10);
    }
  };
  // The next command waits until the last question has left the screen, so that no question counts for two.
  session.beforeReply = async () => {
    while (shows(APPROVAL_QUESTION)) await setTimeout(5);
  };
  const deadline = Date.now() + 60_000;
  try {
    while (!session.isOver()) {
      if (exited || Date.now() > deadline) throw new Error(`Codex stopped at:\n${terminal.screen()}`);
      if (shows(TRUST_QUESTION)) {
        session.askedTrust = true;
        if (!trust) return;
        await accept(TRUST_QUESTION);
      }
      if (shows(APPROVAL_QUESTION)) {
        session.noteApproval();
        await accept(APPROVAL_QUESTION);
      }
      await accept(RESTRICTED_NOTICE);
      await setTimeout(10);
    }
  } finally {
    terminal.kill('SIGKILL');
    await terminal.exited;
  }
}

/** `stop` ends Codex with all that it started, and resolves to its error output. */
function startCodex(world, args, { cwd, env }) {
  const child = spawn(...world.wrap(world.release.binary, args), {
    cwd: world.path(cwd),
    env: { ...world.env, ...env },
  });
  const errors = text(child.stderr);
  const stop = () => {
    child.kill('SIGKILL');
    return errors;
  };
  onTestFinished(stop);
  return { child, errors, stop };
}

async function throughExec(world, { args, ...options }, session) {
  const { child, errors, stop } = startCodex(
    world,
    ['exec', '--skip-git-repo-check', '--ephemeral', ...args, PROMPT],
    options,
  );
  child.stdin.end();
  child.stdout.resume();
  const said = await errors;
  await stop();
  if (!session.isOver()) throw new Error(`Codex stopped with:\n${said}`);
}

async function throughEditor(world, { args, ...options }, session) {
  const { child, stop } = startCodex(world, [...args, 'app-server'], options);
  try {
    const server = await talkTo(child, () => {
      session.noteApproval();
      return { decision: 'accept' };
    });
    const { thread } = await server.call('thread/start', { cwd: world.path(options.cwd), ephemeral: true });
    await server.call('turn/start', { threadId: thread.id, input: [{ type: 'text', text: PROMPT }] });
    const { params } = await server.until(({ method }) => method === 'turn/completed');
    if (!session.isOver()) throw new Error(params.turn.error?.message);
  } catch (error) {
    throw new Error(`${error.message}\n${await stop()}`);
  }
  await stop();
}

/** Recording a session takes a quarter of its time and has no bearing on access, so those that can are ephemeral. */
const DRIVERS = { plain: throughPlain, exec: throughExec, editor: throughEditor };

/**
 * Has the real Codex run shell lines in one session, and resolves to a `{ status, output, asked }` for each. The status
 * is null for a line that did not run. The list's `askedTrust` says whether Codex asked about trust. It rejects with
 * Codex's words when no session starts.
 *
 * A line may be `{ cmd, escalate: true }`, which asks to leave the sandbox. Every request is approved, but `codex exec`
 * has nobody to ask. With `trust: false` the question about trust is declined, and Codex then runs nothing.
 *
 * `shell` is the user's own, bash or zsh. With `login` the model leaves the kind of shell to Codex, as real models do,
 * and with `javascript` it calls its tools from JavaScript. With `firstStart` plain `codex` copies its background
 * server into Codex's home by itself, which takes seconds. With a `profile`, plain `codex` does without that server,
 * and the app-server refuses to start. Plain `codex` notes `tui.screen_reader_detection_done` in the user's config.
 */
export async function runThrough(way, world, options, lines) {
  const { cwd = 'app', env, profile, login, shell = 'bash', javascript, trust = true, firstStart } = options;
  const approvals = new Set();
  const session = {
    askedTrust: false,
    isOver: () => model.requests.length > lines.length,
    noteApproval: () => approvals.add(model.commandsSent() - 1),
  };
  const folder = fs.mkdtempSync(join(world.root, 'session-'));
  const model = await serveModel({ socket: join(folder, 'model'), beforeReply: () => session.beforeReply?.() });
  try {
    const outputs = lines.map((line) =>
      model.willRun({ login, javascript, ...(typeof line === 'string' ? { cmd: line } : line) }),
    );
    const hasServer = way === 'plain' && world.release !== OLDEST;
    const mounts = hasServer && !firstStart ? serverCopyMounts(world) : [];
    const args = profile ? ['-p', profile] : [];
    await DRIVERS[way](isolate(world, folder, { shell, javascript, mounts }), { cwd, env, args, trust }, session);
    const results = outputs.map((output, index) => ({ ...resultOf(output()), asked: approvals.has(index) }));
    return Object.defineProperty(results, 'askedTrust', { value: session.askedTrust });
  } finally {
    model.close();
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
