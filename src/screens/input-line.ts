import { firstCharacter, type LineInput } from '../model/wizard/line-input.ts';
import { dim, type Span } from '../report/line.ts';
import { widthOf } from '../report/wrap.ts';

/** Typed text with its caret. Without colour the caret is a bar, and long text slides to keep it in view. */
export function inputLine({ text, caret }: LineInput, width: number, coloured: boolean): Span[] {
  const before = [...text.slice(Math.max(0, caret - width), caret)];
  while (before.length > 0 && widthOf(before.join('')) > width - 4) before.shift();
  const lead = before.join('');
  const under = coloured ? firstCharacter(text.slice(caret)) : '';
  return [
    dim(lead.length < caret ? '…' : ''),
    lead,
    coloured ? { text: under || ' ', tone: 'caret' } : '▏',
    text.slice(caret + under.length),
  ];
}
