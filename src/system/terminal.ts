import { closeSync, fstatSync, writeSync } from 'node:fs';
import { isatty } from 'node:tty';
import { attempt } from './errors.ts';

const STREAMS = ['stdin', 'stdout', 'stderr'] as const;

/** Which of stdin, stdout and stderr are terminals. `fstat` is tried first, since loading `isatty` is slow. */
const TERMINALS = ([0, 1, 2] as const).filter(
  (descriptor) => attempt(() => fstatSync(descriptor).isCharacterDevice()) !== false && isatty(descriptor),
);

const isTerminal = (descriptor: 0 | 1 | 2): boolean => TERMINALS.includes(descriptor);

/** Whether the user can be asked a question: both standard input and standard error must be terminals. */
export function canAsk(): boolean {
  return isTerminal(0) && isTerminal(2);
}

const isDumbTerminal = (): boolean => process.env.TERM === 'dumb';

/** Whether full screens can be drawn. They are no use on a dumb terminal, to a screen reader or through a pipe. */
export function canDrawScreens(): boolean {
  const { INK_SCREEN_READER, ACCESSIBLE } = process.env;
  return isTerminal(1) && !isDumbTerminal() && INK_SCREEN_READER !== 'true' && !ACCESSIBLE;
}

/** Lets the program exit cleanly, with `exitCode`, when its terminal window is closed. */
export function surviveHangUp(exitCode: number): void {
  for (const descriptor of TERMINALS) process[STREAMS[descriptor]].on('error', () => {});
  process.once('exit', () => {
    const closed = TERMINALS.filter((descriptor) => !isatty(descriptor));
    // Close the terminals that are gone, or Node would crash when it tries to reset them at exit.
    for (const descriptor of closed) closeSync(descriptor);
    if (closed.length > 0) process.exitCode = exitCode;
  });
}

export function wantsColour(output: { isTerminal: boolean }): boolean {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? FORCE_COLOR !== '0' : output.isTerminal && !isDumbTerminal();
}

/** The most bytes to write without a stream. A pipe buffers at least this many, so the write never has to wait. */
const DIRECT_BYTES = 16 * 1024;

/** Standard output or error. Short piped output bypasses Node's streams, which are slow to load. */
export class Output {
  private opened: NodeJS.WriteStream | undefined;
  private bytesWritten = 0;
  /** Write errors are ignored by default, so that a closed pipe, as after `| head`, cannot interrupt a save. */
  onError: (error: Error) => void = () => {};

  constructor(private readonly descriptor: 1 | 2) {}

  get isTerminal(): boolean {
    return isTerminal(this.descriptor);
  }

  get columns(): number | undefined {
    return this.isTerminal ? this.stream.columns : undefined;
  }

  /** Node's stream, opened on first use. All later output then goes through it, to stay in order. */
  private get stream(): NodeJS.WriteStream {
    this.opened ??= process[STREAMS[this.descriptor]].on('error', (error) => this.onError(error));
    return this.opened;
  }

  write(text: string): void {
    const bytes = Buffer.from(text);
    this.bytesWritten += bytes.length;
    const isDirect = !this.opened && !this.isTerminal && this.bytesWritten <= DIRECT_BYTES;
    // Send any unwritten bytes through the stream, which waits on a full pipe and reports errors.
    const rest = bytes.subarray(isDirect ? attempt(() => writeSync(this.descriptor, bytes)) : 0);
    if (rest.length > 0) this.stream.write(rest);
  }

  async flush(): Promise<void> {
    const { opened } = this;
    if (opened) await new Promise((done) => opened.write('', done));
  }
}

export const stdout = new Output(1);
export const stderr = new Output(2);
