import { type ReactElement, useMemo } from 'react';
import { type Dial, isPaste, type ListQuestion, type Option, optionsFor } from '../model/core/forms/question.ts';
import { counted } from '../model/core/words.ts';
import { type Flow, isBetweenEdits } from '../model/wizard/flow.ts';
import { describeChanges } from '../model/wizard/home/changes.ts';
import { dialPosition } from '../model/wizard/reducer.ts';
import { accent, dim, type Line, plainText, printable } from '../report/line.ts';
import { truncate, widthOf, wrap } from '../report/wrap.ts';
import { Frame, Rows, useScreen } from './Frame.tsx';
import { inputLine } from './TextScreen.tsx';

/** In a list longer than this, only the visible options are measured for layout, since measuring all is slow. */
const MAX_MEASURED = 20;
const LEAST_OPTIONS = 3;
/** The rows reserved for an option's details during a search, or when the list is too long to measure. */
const DETAIL_ROWS = 4;
const LABEL_WIDTH = 10;

const hintOf = ({ unavailable, hint }: Option): string => (unavailable ? 'unavailable' : (hint ?? ''));
const labelWidth = (option: Option): number => widthOf(printable(option.label));

/** The options that fit in `height` rows around the cursor. An arrow on the first or last row shows there are more. */
function OptionList({ options, height }: { options: readonly Option[]; height: number }): ReactElement {
  const { width, state } = useScreen();
  const { cursor, ticked, flow } = state;
  const hasBoxes = flow.question.kind === 'switches';
  const position = options.findIndex(({ id }) => id === cursor);
  const top = Math.max(0, Math.min(position - height + 2, position, options.length - height));
  const visible = options.slice(top, top + height);
  // In a short list, measure even the labels that are out of view, so that the hints do not shift as the list scrolls.
  const measured = options.length > MAX_MEASURED ? visible : options;
  const widest = Math.max(0, ...measured.filter(hintOf).map(labelWidth));
  // Shorten labels only in searchable lists, whose labels come from the user's files and can be too long for the row.
  const isShortened = flow.question.kind === 'choice' && flow.question.searchable;
  const column = Math.min(widest, Math.floor(width * 0.65));

  const lines = visible.map((option, row): Line => {
    const isCurrent = option.id === cursor;
    const edge = row === 0 && top > 0 ? '↑ ' : row === height - 1 && top + height < options.length ? '↓ ' : '  ';
    const box = hasBoxes ? (option.opens ? '    ' : ticked.includes(option.id) ? '[x] ' : '[ ] ') : '';
    const tone = isCurrent ? accent : option.unavailable ? dim : String;
    const hint = hintOf(option) && ' '.repeat(Math.max(0, column - labelWidth(option)) + 2) + hintOf(option);
    const label = isShortened && hint ? plainText(truncate(option.label, column)) : option.label;
    return [isCurrent ? accent('❯ ') : dim(edge), tone(box + label), dim(hint)];
  });
  return <Rows lines={options.length > 0 ? lines : [dim('  Nothing matches.')]} height={height} />;
}

function detailRows({ unavailable, details }: Option, width: number): Line[] {
  const rows = unavailable ? [['Why not', unavailable] as const] : (details?.() ?? []);
  return rows.flatMap(([label, text]) => wrap(['  ', dim(label.padEnd(LABEL_WIDTH)), text], width, LABEL_WIDTH + 2));
}

/** A list of options to choose from or to tick, with the details of the current option beneath it. */
export function ListScreen({ question }: { question: ListQuestion }): ReactElement {
  const { state, width, coloured } = useScreen();
  const { flow, input, cursor, dialled } = state;
  const all: readonly Option[] = question.options;
  const choice = question.kind === 'choice' ? question : undefined;
  const isPasting = isPaste(question, input.text);
  const shown = choice && !isPasting ? optionsFor(choice, input.text) : all;
  const search = [dim(isPasting ? '' : 'Type to search: '), ...inputLine(state, width - 16, coloured)];
  const above = choice?.searchable ? [search] : [];
  const anyDial = choice?.options.find((option) => option.dial)?.dial;
  const below = anyDial ? dialLines(choice?.options.find(({ id }) => id === cursor)?.dial, dialled, width) : [];
  const keys = useMemo(() => keyHints(flow, anyDial), [flow, anyDial]);

  const isSearch = shown !== all;
  // Keep room for the longest details, so that the list does not jump as the cursor moves.
  const reserved = useMemo(() => {
    if (isSearch) return DETAIL_ROWS;
    if (all.length > MAX_MEASURED) return all.some(({ details }) => details) ? DETAIL_ROWS : 0;
    return Math.max(0, ...all.map((option) => detailRows(option, width).length));
  }, [all, isSearch, width]);
  const current = shown.find(({ id }) => id === cursor);
  const details = useMemo(() => (current ? detailRows(current, width) : []), [current, width]);
  const longest = below.length + reserved;
  const count = Math.max(all.length, shown.length);
  const pane = longest > 0 ? longest + 1 : 0;
  const leastOptions = Math.min(count, LEAST_OPTIONS);
  const needs = { least: above.length + leastOptions + below.length, wanted: above.length + count + pane };

  return (
    <Frame keys={keys} needs={needs}>
      {(rows) => {
        const room = rows - above.length;
        // A short list keeps room only for the current option's details. Other lists keep a fixed number of rows.
        const kept = isSearch || all.length > MAX_MEASURED ? pane : below.length + details.length;
        const height = Math.min(count, room, Math.max(leastOptions, room - kept));
        const gap = room - height > below.length + details.length ? [''] : [];
        return (
          <>
            <Rows lines={above} />
            <OptionList options={shown} height={Math.max(0, height)} />
            <Rows lines={[...gap, ...below, ...details]} height={Math.max(0, room - height)} />
          </>
        );
      }}
    </Frame>
  );
}

/** Draws a ←/→ selector, such as a model's reasoning effort, and explains the selected value below it. */
function dialLines(dial: Dial | undefined, dialled: string | undefined, width: number): Line[] {
  if (!dial) return ['', ''];
  const current = dial.options[dialPosition(dial, dialled)];
  const label = dim(`  ${dial.label.padEnd(9)}`);
  const all = dial.options.map((option) => (option === current ? accent(`[${option.label}]`) : ` ${option.label} `));
  const positions = plainText([label, ...all]).length <= width ? all : [accent(`← ${current?.label} →`)];
  return [[label, ...positions], dim(`${' '.repeat(12)}${current?.hint ?? ''}`)];
}

function keyHints(flow: Flow, dial: Dial | undefined): string[] {
  if (flow.question.kind === 'switches') return ['space tick', 'enter go on', '↑↓ move'];
  if (!isBetweenEdits(flow)) return ['↑↓ move', ...(dial ? [`←→ ${dial.label.toLowerCase()}`] : []), 'enter choose'];
  const count = describeChanges(flow).length;
  return ['enter open', '↑↓ move', ...(count > 0 ? [`ctrl-s review ${counted(count, 'change')}`] : [])];
}
