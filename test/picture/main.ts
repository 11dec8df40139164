import { writeFileSync } from 'node:fs';
import { inTerminal, KEY } from '../support/terminal.ts';
import { makeWorld } from '../support/world.ts';

// Draws the built wizard's third screen as an SVG, cell by cell from a terminal emulator.

const [CELL, LINE, MARGIN] = [8.4, 19, 16];
const PALETTE = { 1: '#f47067', 2: '#57ab5a', 3: '#c69026', 6: '#39c5cf' };

const fillOf = (cell) => (cell.isDim() ? '#8b98a5' : (cell.isFgPalette() && PALETTE[cell.getFgColor()]) || '#dde4eb');
const escaped = (text) => text.replace(/[<&]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** Each word is placed on its own, so that the columns line up in any font. */
function wordsOf(line, row) {
  return [...line.translateToString(true).matchAll(/\S+/g)].map(({ 0: word, index }) => {
    const cell = line.getCell(index);
    const [x, y] = [MARGIN + index * CELL, MARGIN + (row + 0.8) * LINE].map((position) => position.toFixed(1));
    return `<text x="${x}" y="${y}" fill="${fillOf(cell)}"${cell.isBold() ? ' font-weight="bold"' : ''}>${escaped(word)}</text>`;
  });
}

const atEnd = (cleanUp) => process.on('exit', cleanUp);
const terminal = inTerminal(makeWorld({ atEnd }), [], { atEnd });
await terminal.see(/Codex \d/);
const rows = (await terminal.press(KEY.enter + KEY.enter, /3 of 6[\s\S]*ctrl-c quit/)).split('\n');
const [width, height] = [80 * CELL + 2 * MARGIN, rows.length * LINE + 2 * MARGIN];
const picture = [
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14">`,
  '<title>The access screen of the codex-setup wizard</title>',
  `<rect width="${width}" height="${height}" rx="8" fill="#1c2128"/>`,
  ...rows.map((_, row) => wordsOf(terminal.emulator.buffer.active.getLine(row), row).join('')).filter(Boolean),
  '</svg>\n',
];
writeFileSync(process.argv[2], picture.join('\n'));
process.exit(0);
