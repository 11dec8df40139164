import { type ReactElement, useContext } from 'react';
import { accent } from '../report/line.ts';
import { Frame, type ScreenProps } from './components/Frame.tsx';
import { Rows, SurfaceContext } from './components/Rows.tsx';
import { inputLine } from './input-line.ts';

export function TextScreen(screen: ScreenProps): ReactElement {
  const { width, coloured } = useContext(SurfaceContext);
  return (
    <Frame {...screen} keys={['enter go on', 'ctrl-u clear']} needs={{ least: 1, wanted: 1 }}>
      {(rows) => <Rows lines={[[accent('❯ '), ...inputLine(screen.state.input, width - 2, coloured)]]} height={rows} />}
    </Frame>
  );
}
