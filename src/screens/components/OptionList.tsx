import { type ReactElement, useContext } from 'react';
import type { Option } from '../../model/wizard/question.ts';
import { accent, dim, type Line, plainText, printable } from '../../report/line.ts';
import { truncate, widthOf } from '../../report/wrap.ts';
import { Rows, SurfaceContext } from './Rows.tsx';

interface OptionListProps {
  options: readonly Option[];
  cursor: string;
  height: number;
  /** Gives each row a box. */
  ticked?: readonly string[];
}

const MAX_ALIGNED = 20;

const hintOf = ({ unavailable, hint }: Option): string => (unavailable ? 'unavailable' : (hint ?? ''));
const labelWidth = (option: Option): number => widthOf(printable(option.label));

/** A window on the options that keeps the cursor in view. An arrow at its edge shows that there are more. */
export function OptionList({ options, cursor, height, ticked }: OptionListProps): ReactElement {
  const { width } = useContext(SurfaceContext);
  const position = options.findIndex(({ id }) => id === cursor);
  const top = Math.max(0, Math.min(position - height + 2, position, options.length - height));
  const visible = options.slice(top, top + height);
  // A short list keeps its columns still as it scrolls. In a long one, a wide row out of sight would cut every hint.
  const measured = options.length > MAX_ALIGNED ? visible : options;
  const widest = Math.max(0, ...measured.filter(hintOf).map(labelWidth));
  const column = Math.min(widest, Math.floor(width * 0.65));
  const lines = visible.map((option, row): Line => {
    const isCurrent = option.id === cursor;
    const edge = row === 0 && top > 0 ? '↑ ' : row === height - 1 && top + height < options.length ? '↓ ' : '  ';
    const box = ticked ? (option.opens ? '    ' : ticked.includes(option.id) ? '[x] ' : '[ ] ') : '';
    const tone = isCurrent ? accent : option.unavailable ? dim : String;
    const hint = hintOf(option) && ' '.repeat(Math.max(0, column - labelWidth(option)) + 2) + hintOf(option);
    // A long label must not push its state off the row.
    const label = hint && labelWidth(option) > column ? plainText(truncate(option.label, column)) : option.label;
    return [isCurrent ? accent('❯ ') : dim(edge), tone(box + label), dim(hint)];
  });
  return <Rows lines={options.length > 0 ? lines : [dim('  Nothing matches.')]} height={height} />;
}
