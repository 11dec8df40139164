import type { ReactElement } from 'react';
import { isPaste } from '../model/core/forms/question.ts';
import { counted } from '../model/core/words.ts';
import { firstCharacter } from '../model/wizard/line-input.ts';
import type { WizardState } from '../model/wizard/reducer.ts';
import { accent, dim, type Span } from '../report/line.ts';
import { widthOf } from '../report/wrap.ts';
import { Frame, Rows, useScreen } from './Frame.tsx';

/** Draws typed text with its caret, scrolled to keep the caret in view. Without colour, the caret is a bar. */
export function inputLine({ input: { text, caret }, flow }: WizardState, width: number, coloured: boolean): Span[] {
  // Pasted JSON is not shown, since it seldom fits on the screen and may hold a secret.
  if (text !== '' && isPaste(flow.question, text))
    return [`${counted(text.trimEnd().split('\n').length, 'line')} pasted. Press Enter to read the JSON.`];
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
  return (
    <Frame keys={['enter go on', 'ctrl-u clear']} needs={{ least: 1, wanted: 1 }}>
      {(rows) => <Rows lines={[[accent('❯ '), ...inputLine(state, width - 2, coloured)]]} height={rows} />}
    </Frame>
  );
}
