import { type ReactElement, useContext, useMemo } from 'react';
import type { Detail, Option } from '../../model/wizard/question.ts';
import type { Line } from '../../report/line.ts';
import { detailRows } from '../layout.ts';
import { Frame, type ScreenProps } from './Frame.tsx';
import { OptionList } from './OptionList.tsx';
import { Rows, SurfaceContext } from './Rows.tsx';

interface PickerProps extends ScreenProps {
  /** Every option of the question, and those that the search leaves. */
  all: readonly Option[];
  shown: readonly Option[];
  keys: string[];
  ticked?: readonly string[];
  above?: Line[];
  /** Stands between the list and the details. */
  below?: Line[];
}

const LEAST_OPTIONS = 3;
/** The details of a longer list, or of a search, are not all worked out. They get a fixed number of rows. */
const MAX_MEASURED = 20;
const DETAIL_ROWS = 4;

function detailsOf({ unavailable, details }: Option): Detail[] {
  return unavailable ? [['Why not', unavailable]] : (details?.() ?? []);
}

/** A list with the details of its current row. They get the room that the longest need, so that the list stays still. */
export function Picker({ all, shown, keys, ticked, above = [], below = [], ...screen }: PickerProps): ReactElement {
  const { width } = useContext(SurfaceContext);
  const { cursor } = screen.state;
  const isSearch = shown !== all;
  const reserved = useMemo(() => {
    if (isSearch) return DETAIL_ROWS;
    if (all.length > MAX_MEASURED) return all.some(({ details }) => details) ? DETAIL_ROWS : 0;
    return Math.max(0, ...all.map((option) => detailRows(detailsOf(option), width).length));
  }, [all, isSearch, width]);
  const current = shown.find(({ id }) => id === cursor);
  const details = useMemo(() => (current ? detailRows(detailsOf(current), width) : []), [current, width]);
  const longest = below.length + reserved;
  const count = Math.max(all.length, shown.length);
  const pane = longest > 0 ? longest + 1 : 0;
  const leastOptions = Math.min(count, LEAST_OPTIONS);
  return (
    <Frame
      {...screen}
      keys={keys}
      needs={{ least: above.length + leastOptions + below.length, wanted: above.length + count + pane }}
    >
      {(rows) => {
        const room = rows - above.length;
        const height = Math.min(count, room, Math.max(leastOptions, room - pane));
        const gap = room - height >= pane ? [''] : [];
        return (
          <>
            <Rows lines={above} />
            <OptionList options={shown} cursor={cursor} height={Math.max(0, height)} ticked={ticked} />
            <Rows lines={[...gap, ...below, ...details]} height={Math.max(0, room - height)} />
          </>
        );
      }}
    </Frame>
  );
}
