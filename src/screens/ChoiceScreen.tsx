import { type ReactElement, useContext } from 'react';
import type { ChoiceQuestion, Dial } from '../model/wizard/question.ts';
import { dialPosition, visibleOptions } from '../model/wizard/reducer.ts';
import { accent, dim, type Line, plainText } from '../report/line.ts';
import type { ScreenProps } from './components/Frame.tsx';
import { Picker } from './components/Picker.tsx';
import { SurfaceContext } from './components/Rows.tsx';
import { inputLine } from './input-line.ts';

/** Every position when they fit, and else only the present one. */
function dialLine(dial: Dial, dialled: string | undefined, width: number): Line {
  const position = dialPosition(dial, dialled);
  const label = dim(`  ${dial.label.padEnd(8)}`);
  const all = [
    label,
    ...dial.options.map((option, index) => (index === position ? accent(`[${option.label}]`) : ` ${option.label} `)),
  ];
  return plainText(all).length <= width ? all : [label, accent(`← ${dial.options[position]?.label} →`)];
}

export function ChoiceScreen({ question, ...screen }: ScreenProps & { question: ChoiceQuestion }): ReactElement {
  const { width, coloured } = useContext(SurfaceContext);
  const { state } = screen;
  const { options, searchable } = question;
  const anyDial = options.find((option) => option.dial)?.dial;
  const dial = options.find(({ id }) => id === state.cursor)?.dial;
  return (
    <Picker
      {...screen}
      all={options}
      shown={visibleOptions(options, state)}
      above={searchable ? [[dim('Type to search: '), ...inputLine(state.input, width - 16, coloured)]] : []}
      below={anyDial ? [dial ? dialLine(dial, state.dialled, width) : ''] : []}
      keys={['↑↓ move', ...(anyDial ? [`←→ ${anyDial.label.toLowerCase()}`] : []), 'enter choose']}
    />
  );
}
