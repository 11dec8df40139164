import { type ReactElement, useContext } from 'react';
import { isPaste } from '../model/wizard/question.ts';
import { accent } from '../report/line.ts';
import { Frame, type ScreenProps } from './components/Frame.tsx';
import { Rows, SurfaceContext } from './components/Rows.tsx';
import { inputLine, pasteLine } from './input-line.ts';

export function TextScreen(screen: ScreenProps): ReactElement {
  const { width, coloured } = useContext(SurfaceContext);
  const { input, flow } = screen.state;
  const typed =
    input.text !== '' && isPaste(flow.question, input.text)
      ? [pasteLine(input)]
      : inputLine(input, width - 2, coloured);
  return (
    <Frame {...screen} keys={['enter go on', 'ctrl-u clear']} needs={{ least: 1, wanted: 1 }}>
      {(rows) => <Rows lines={[[accent('❯ '), ...typed]]} height={rows} />}
    </Frame>
  );
}
