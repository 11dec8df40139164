import type { ReactElement } from 'react';
import { isPaste } from '../model/core/forms/question.ts';
import { counted } from '../model/core/words.ts';
import { firstCharacter, type LineInput } from '../model/wizard/line-input.ts';
import { accent, dim, type Span } from '../report/line.ts';
import { widthOf } from '../report/wrap.ts';
import { Frame, Rows, useScreen } from './Frame.tsx';

/** The line shown instead of pasted JSON, which seldom fits on the screen and may hold a secret. */
export function pasteLine({ text }: LineInput): Span {
  return `${counted(text.trimEnd().split('\n').length, 'line')} pasted. Press Enter to read the JSON.`;
}

/** Draws typed text with its caret, scrolled to keep the caret in view. Without colour, the caret is a bar. */
export function inputLine({ text, caret }: LineInput, width: number, coloured: boolean): Span[] {
  const before = [...text.slice(Math.max(0, caret - width), caret)];
  while (before.length > 0 && widthOf(before.join('')) > width - 4) before.shift();
  const lead = before.join('');
  const under = coloured ? firstCharacter(text.slice(caret)) : '';
  return [
    dim(lead.length < caret ? '…' : ''),
    lead,
    coloured ? { text: under || ' ', tone: 'inverse' } : '▏',
    text.slice(caret + under.length),
  ];
}

export function TextScreen(): ReactElement {
  const { state, width, coloured } = useScreen();
  const { input, flow } = state;
  const isPasting = input.text !== '' && isPaste(flow.question, input.text);
  const typed = isPasting ? [pasteLine(input)] : inputLine(input, width - 2, coloured);
  return (
    <Frame keys={['enter go on', 'ctrl-u clear']} needs={{ least: 1, wanted: 1 }}>
      {(rows) => <Rows lines={[[accent('❯ '), ...typed]]} height={rows} />}
    </Frame>
  );
}
