import type { ReactElement } from 'react';
import type { SwitchesQuestion } from '../model/wizard/question.ts';
import type { ScreenProps } from './components/Frame.tsx';
import { Picker } from './components/Picker.tsx';

export function SwitchesScreen({
  question: { options },
  ...screen
}: ScreenProps & { question: SwitchesQuestion }): ReactElement {
  return (
    <Picker
      {...screen}
      all={options}
      shown={options}
      ticked={screen.state.ticked}
      keys={['space tick', 'enter go on', '↑↓ move']}
    />
  );
}
