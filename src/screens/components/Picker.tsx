import { type ReactElement, useContext, useMemo } from 'react';
import type { Detail, Option } from '../../model/wizard/question.ts';
import type { Line } from '../../report/line.ts';
import { detailRows } from '../layout.ts';
import { Frame, type ScreenProps } from './Frame.tsx';
import { OptionList } from './OptionList.tsx';
import { Rows, SurfaceContext } from './Rows.tsx';

interface Props extends ScreenProps {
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

function detailsOf({ unavailable, details }: Option): Detail[] {
  return unavailable ? [['Why not', unavailable]] : (details?.() ?? []);
}

/** A list with the details of its current row. They get the room that the longest need, so that the list stays still. */
export function Picker({ all, shown, keys, ticked, above = [], below = [], ...screen }: Props): ReactElement {
  const { width } = useContext(SurfaceContext);
  const { cursor } = screen.state;
  const details = useMemo(
    () => new Map(all.map((option) => [option.id, detailRows(detailsOf(option), width)])),
    [all, width],
  );
  const longest = below.length + Math.max(0, ...[...details.values()].map((rows) => rows.length));
  const pane = longest > 0 ? longest + 1 : 0;
  const leastOptions = Math.min(all.length, LEAST_OPTIONS);
  return (
    <Frame
      {...screen}
      keys={keys}
      needs={{ least: above.length + leastOptions + below.length, wanted: above.length + all.length + pane }}
    >
      {(rows) => {
        const room = rows - above.length;
        const height = Math.min(all.length, room, Math.max(leastOptions, room - pane));
        const gap = room - height >= pane ? [''] : [];
        return (
          <>
            <Rows lines={above} />
            <OptionList options={shown} cursor={cursor} height={Math.max(0, height)} ticked={ticked} />
            <Rows lines={[...gap, ...below, ...(details.get(cursor) ?? [])]} height={Math.max(0, room - height)} />
          </>
        );
      }}
    </Frame>
  );
}
