import { Box, Text } from 'ink';
import { createContext, type ReactElement, useContext } from 'react';
import type { Line } from '../../report/line.ts';
import { paint } from '../../report/paint.ts';
import { truncate } from '../../report/wrap.ts';

interface Surface {
  /** The columns inside the margins. */
  width: number;
  coloured: boolean;
}

export const SurfaceContext = createContext<Surface>({ width: 78, coloured: false });

interface RowsProps {
  lines: readonly Line[];
  /** Rows to take up, when that is more or fewer than there are lines. */
  height?: number;
}

/** One row a line, cut to the width. They go to Ink as one text, which costs it far less than a node for each. */
export function Rows({ lines, height = lines.length }: RowsProps): ReactElement | null {
  const { width, coloured } = useContext(SurfaceContext);
  if (height === 0) return null;
  const rows = lines.slice(0, height).map((line) => paint(truncate(line, width), coloured));
  return (
    <Box height={height} flexShrink={0}>
      <Text>{rows.join('\n')}</Text>
    </Box>
  );
}
