import { closeSync } from 'node:fs';
import { isatty } from 'node:tty';

/** The one test for "can I ask?". A pipe never answers, so nothing waits on one. */
export function canAsk(): boolean {
  return isatty(0) && isatty(2);
}

function isDumbTerminal(): boolean {
  return process.env.TERM === 'dumb';
}

/** Screens that redraw themselves are no use on a dumb terminal, to a screen reader, or through a pipe. */
export function canDrawScreens(): boolean {
  const { INK_SCREEN_READER, ACCESSIBLE } = process.env;
  return isatty(1) && !isDumbTerminal() && INK_SCREEN_READER !== 'true' && !ACCESSIBLE;
}

/** Lets the program end in order when its terminal is closed under it. */
export function surviveHangUp(exitCode: number): void {
  const terminals = [0, 1, 2].filter(isatty);
  if (isatty(0)) process.stdin.on('error', () => {});
  process.once('exit', () => {
    const closed = terminals.filter((descriptor) => !isatty(descriptor));
    // Node resets each terminal as it exits, and aborts with a core dump on one that has gone.
    for (const descriptor of closed) closeSync(descriptor);
    if (closed.length > 0) process.exitCode = exitCode;
  });
}

export function wantsColour(stream: NodeJS.WriteStream): boolean {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? FORCE_COLOR !== '0' : stream.isTTY === true && !isDumbTerminal();
}
