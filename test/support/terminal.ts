import { setTimeout } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { requireTool } from './codex.ts';
import { CLI, cacheFor } from './world.ts';

const pty = requireTool('node-pty');
const { Terminal } = requireTool('@xterm/headless');

export const KEY = {
  enter: '\r',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  escape: '\x1b',
  ctrlC: '\x03',
  backspace: '\x7f',
};

/** A test ends a wizard long before V8's optimizer has paid for itself, so this saves a fifth of its processor time. */
const NO_OPTIMIZER = '--no-opt';

/** Runs the built program, or a `command`, in a real pseudo-terminal, and reads it as a person would see it. */
export function inTerminal(
  world,
  args = [],
  { cols = 80, rows = 24, env, cwd = 'app', command, atEnd = onTestFinished } = {},
) {
  const emulator = new Terminal({ cols, rows, allowProposedApi: true });
  // Code that V8 compiled under a flag is of no use without it, so these runs have their own part of the cache.
  const cache = command ? {} : cacheFor(['terminal'], { ...world.env, ...env });
  const flags = cache.CODEX_SETUP_CACHE ? [NO_OPTIMIZER] : [];
  const launch = command ? world.wrap(command, args) : world.wrap(process.execPath, [...flags, CLI, ...args]);
  const child = pty.spawn(...launch, {
    cols,
    rows,
    cwd: world.path(cwd),
    env: { ...world.env, ...cache, ...env },
    name: env?.TERM ?? world.env.TERM,
  });
  let raw = '';
  child.onData((data) => {
    raw += data;
    emulator.write(data);
  });
  const exited = new Promise((done) => child.onExit(({ exitCode }) => emulator.write('', () => done(exitCode))));
  atEnd(() => child.kill('SIGKILL'));
  const linesFrom = (first) => {
    const buffer = emulator.buffer.active;
    return Array.from({ length: buffer.length - first }, (_, row) =>
      buffer.getLine(first + row).translateToString(true),
    )
      .join('\n')
      .trimEnd();
  };
  // Tests poll the screen, which is slow to read and seldom new.
  let shown;
  const forgetShown = () => {
    shown = undefined;
  };
  emulator.onWriteParsed(forgetShown);
  emulator.onResize(forgetShown);
  const terminal = {
    exited,
    emulator,
    raw: () => raw,
    screen() {
      shown ??= linesFrom(emulator.buffer.active.baseY);
      return shown;
    },
    scrollback: () => linesFrom(0),
    send: (keys) => child.write(keys),
    kill: (signal) => child.kill(signal),
    /** Closes the terminal's own end, as closing its window does. */
    hangUp: () => child.destroy(),
    resize(newCols, newRows) {
      emulator.resize(newCols, newRows);
      child.resize(newCols, newRows);
    },
    /** Waits until the screen shows the text, and returns the screen. */
    async see(text) {
      const shows = (screen) => (typeof text === 'string' ? screen.includes(text) : text.test(screen));
      const deadline = Date.now() + 20_000;
      while (!shows(terminal.screen())) {
        if (Date.now() > deadline) throw new Error(`No "${text}" on:\n${terminal.screen()}`);
        await setTimeout(10);
      }
      return terminal.screen();
    },
    press(keys, expected) {
      child.write(keys);
      return terminal.see(expected);
    },
  };
  return terminal;
}
