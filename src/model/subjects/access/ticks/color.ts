import { setVariable, variableIn } from '../../environment/index.ts';
import { COLOR_VARIABLE } from '../../toolchains/index.ts';
import { switchTick } from './tick.ts';

export const COLOR_TICK = switchTick({
  flag: 'allow',
  id: 'color',
  label: 'Commands run without NO_COLOR',
  means: 'Codex sets NO_COLOR for every command, which fails tests of coloured output.',
  cost: 'It takes a start-up file for your shell. The model may see escape codes.',
  usesStartUp: true,
  isRare: true,
  isOn: ({ data }) => variableIn(data, COLOR_VARIABLE) !== undefined,
  turn: (_, on) => [setVariable(COLOR_VARIABLE, on ? '1' : undefined)],
  conflicts: ({ setup }) => [[setup.machine.platform === 'win32', 'NO_COLOR stays set on Windows.', 'Leave it out.']],
});
