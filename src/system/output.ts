import { writeSync } from 'node:fs';
import { attempt } from './errors.ts';
import { isTerminal, STREAMS } from './terminal.ts';

/** This much fits into an empty pipe, so writing it never waits for the reader. */
const DIRECT_BYTES = 16 * 1024;

/** Standard output or error. Loading Node's streams takes a fifth of a short command, so a script's output skips them. */
export class Output {
  private opened: NodeJS.WriteStream | undefined;
  private bytesWritten = 0;
  /** A reader that has gone, as after `| head`, must not cut a save short. */
  onError: (error: Error) => void = () => {};

  constructor(private readonly descriptor: 1 | 2) {}

  get isTerminal(): boolean {
    return isTerminal(this.descriptor);
  }

  /** Only a terminal has a width. */
  get columns(): number | undefined {
    return this.isTerminal ? this.stream.columns : undefined;
  }

  /** Once this is in use, all output goes through it, to keep its order. */
  private get stream(): NodeJS.WriteStream {
    this.opened ??= process[STREAMS[this.descriptor]].on('error', (error) => this.onError(error));
    return this.opened;
  }

  write(text: string): void {
    const bytes = Buffer.from(text);
    this.bytesWritten += bytes.length;
    const isDirect = !this.opened && !this.isTerminal && this.bytesWritten <= DIRECT_BYTES;
    // The stream waits for a full pipe, and reports any other fault.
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
