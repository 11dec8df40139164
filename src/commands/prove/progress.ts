import { stripVTControlCharacters } from 'node:util';
import { printable } from '../../report/line.ts';
import { type Output, stderr } from '../../system/output.ts';

const QUIET_SECONDS_IN_A_LOG = 30;

interface ProgressLine {
  show(chunk: string): void;
  end(): void;
}

/**
 * Passes a command's output to `output`, if there is one, and counts the seconds while nothing else moves. The output
 * may not steer the terminal, where a question can follow it.
 */
export function startProgress(output: Output | undefined): ProgressLine {
  let [seconds, quiet, counter, isMidLine] = [0, 0, '', false];
  const clear = (): void => {
    if (counter) stderr.write(`\r${' '.repeat(counter.length)}\r`);
    counter = '';
  };
  const clock = setInterval(() => {
    const text = `  still running, ${++seconds} s`;
    if (++quiet < 2 || isMidLine) return;
    if (stderr.isTerminal) {
      counter = text;
      stderr.write(`\r${text}`);
    } else if (quiet % QUIET_SECONDS_IN_A_LOG === 0) stderr.write(`${text}\n`);
  }, 1000);
  return {
    show(chunk) {
      if (!output) return;
      clear();
      output.write(stripVTControlCharacters(chunk).replace(/[^\n\r\t]+/g, printable));
      [quiet, isMidLine] = [0, !chunk.endsWith('\n')];
    },
    end() {
      clearInterval(clock);
      clear();
      if (isMidLine) output?.write('\n');
    },
  };
}
