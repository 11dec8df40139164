import type { RepairBuffer } from './buffer.ts';
import { fault } from './faults.ts';

/** Splits the text into lines, without its NUL bytes and with every lone CR made a line break. */
export function loadLines(buffer: RepairBuffer, text: string): void {
  const rawLines = text.split(/(?<=\n)/);
  const lineWith = (pattern: RegExp): number => rawLines.findIndex((line) => pattern.test(line)) + 1;
  const nulLine = lineWith(/\0/);
  // A file of nothing else is what a crash leaves: its settings are gone, not misspelt.
  if (nulLine) buffer.faults.push(fault('nul', nulLine, /[^\0\s]/.test(text)));
  const returnLine = lineWith(/\r(?![\0\n])|\r\0+(?![\0\n])/);
  if (returnLine) buffer.faults.push(fault('lone-cr', returnLine, true));
  for (const [index, rawLine] of rawLines.entries()) addLine(buffer, rawLine.replaceAll('\0', ''), index + 1);
}

function addLine(buffer: RepairBuffer, rawLine: string, origin: number): void {
  const eol = /\r?\n$/.exec(rawLine)?.[0] ?? '';
  const pieces = rawLine.slice(0, rawLine.length - eol.length).split('\r');
  // CR CR LF is one line ending that was converted twice.
  while (eol && pieces.length > 1 && pieces.at(-1) === '') pieces.pop();
  for (const [index, text] of pieces.entries()) {
    buffer.lines.push({ text, eol: index === pieces.length - 1 ? eol : '\n', origin });
  }
}
