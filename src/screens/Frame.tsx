import { Box, Text } from 'ink';
import { createContext, type ReactElement, type RefObject, useContext, useLayoutEffect, useMemo } from 'react';
import { shortPath } from '../model/core/machine.ts';
import { counted } from '../model/core/words.ts';
import { stepCount } from '../model/wizard/flow.ts';
import { openProblems } from '../model/wizard/home/problems.ts';
import { currentReview, type Scrollable, type WizardState } from '../model/wizard/reducer.ts';
import { transcriptOf } from '../model/wizard/steps.ts';
import { accent, bad, bold, dim, good, type Line, paint, plainText, type Span, warn } from '../report/line.ts';
import { truncate, widthOf, wrap } from '../report/wrap.ts';

/** What every part of a screen needs in order to draw itself. */
interface ScreenContextValue {
  state: WizardState;
  /** The columns between the margins. */
  width: number;
  height: number;
  coloured: boolean;
  /** How far the screen can scroll, kept up to date so that the scrolling keys stop at its end. */
  scrollable: RefObject<Scrollable>;
}

export const ScreenContext = createContext<ScreenContextValue | undefined>(undefined);

export function useScreen(): ScreenContextValue {
  const screen = useContext(ScreenContext);
  if (!screen) throw new Error('A screen was drawn outside the wizard.');
  return screen;
}

interface RowsProps {
  lines: readonly Line[];
  /** The number of rows to fill. Lines beyond it are cut, and missing lines are left blank. */
  height?: number;
}

/** Draws lines, each cut to the screen's width. They share one `<Text>`, since Ink is slow with many nodes. */
export function Rows({ lines, height = lines.length }: RowsProps): ReactElement | null {
  const { width, coloured } = useScreen();
  if (height === 0) return null;
  const rows = lines.slice(0, height).map((line) => paint(truncate(line, width), coloured));
  return (
    <Box height={height} flexShrink={0}>
      <Text>{rows.join('\n')}</Text>
    </Box>
  );
}

/** Shares out `total` screen rows. The returned function takes a wanted count, and returns how many of those fit. */
function rowBudget(total: number): (wanted: number) => number {
  let left = total;
  return (wanted) => {
    const granted = Math.max(0, Math.min(wanted, left));
    left -= granted;
    return granted;
  };
}

/** Draws a scrollable list of lines. If they do not all fit, the last row shows the position and the scroll keys. */
export function ScrollWindow({ lines, height, keys }: Required<RowsProps> & { keys: string }): ReactElement {
  const { state, scrollable } = useScreen();
  const page = lines.length <= height || height < 2 ? 0 : height - 1;
  const limit = page === 0 ? 0 : lines.length - page;
  // Record the scroll limits. On the review screen, the diff's window runs this last and so overrides the intro's.
  useLayoutEffect(() => {
    scrollable.current = { page, limit };
  });
  const top = Math.min(state.scroll, limit);
  const position = dim(`── ${top + 1}-${top + page} of ${lines.length} lines · ${keys}`);
  return <Rows lines={page === 0 ? lines : [...lines.slice(top, top + page), position]} height={height} />;
}

interface FrameProps {
  /** The hints for the keys that work on this screen, the most important first. */
  keys: string[];
  /** The fewest rows that the body can be drawn in, and the most that it can use. */
  needs: { least: number; wanted: number };
  title?: string;
  children(rows: number): ReactElement;
}

const CODEX_STATES = {
  missing: 'no Codex found',
  'too-old': 'Codex is too old',
  failed: 'Codex does not answer',
  skipped: 'Codex does not answer',
};

/** The text at the right of the header: the step, such as "2 of 5", or on the home screen the count of problems. */
function counter(state: WizardState): Span {
  const { flow } = state;
  if (flow.step === 'review' && !currentReview(state)) return '';
  if (stepCount(flow)) return dim(` ${stepCount(flow)}`);
  const problems = flow.step === 'home' ? (openProblems(flow)?.length ?? 0) : 0;
  return problems > 0 ? warn(` ! ${counted(problems, 'problem')}`) : '';
}

function header(state: WizardState, width: number): Line {
  const { setup, file, codex } = state.flow.context;
  const status = codex ? ` · ${'version' in codex ? `Codex ${codex.version}` : CODEX_STATES[codex.state]}` : '';
  const right = counter(state);
  const room = width - plainText(right).length;
  const left = truncate([accent('codex-setup'), dim(` · ${shortPath(setup.machine, file)}${status}`)], room);
  return [...left, ' '.repeat(Math.max(0, room - widthOf(plainText(left)))), right];
}

const wrapParagraph = (text: string, width: number): Line[] => wrap(text, width, text.startsWith('• ') ? 2 : 0);

/** Joins the key hints into one line, dropping hints from the end until the line fits. */
function helpLine(keys: readonly string[], width: number): Line {
  const text = keys.join(' · ');
  return widthOf(text) > width && keys.length > 1 ? helpLine(keys.slice(0, -1), width) : dim(text);
}

/** Draws the header, title and key hints around a screen's body. A short terminal omits the earlier answers. */
export function Frame({ keys, needs, title, children }: FrameProps): ReactElement {
  const { state, width, height } = useScreen();
  const { flow, error } = state;
  const { question } = flow;

  const transcript = useMemo(() => (flow.step === 'review' ? [] : transcriptOf(flow, flow.step)), [flow]);
  const intro = useMemo(() => (question.intro ?? []).flatMap((text) => wrapParagraph(text, width)), [question, width]);
  const heading = wrap(bold(title ?? question.title), width);
  const complaint = error ? wrap(bad(`✖ ${error}`), width, 2) : [];

  const take = rowBudget(height - 2);
  const headingRows = take(Math.min(heading.length, 2));
  const leastBody = take(needs.least);
  const complaintRows = take(complaint.length);
  const leastIntro = take(Math.min(intro.length, 4));
  const [gapAbove, gapBelow] = height >= 16 ? [take(1), take(1)] : [0, 0];
  const bodyRows = leastBody + take(needs.wanted - leastBody);
  const introRows = leastIntro + take(intro.length - leastIntro);
  const gapAtEnd = take(1);
  const transcriptRows = take(transcript.length) === transcript.length ? transcript.length : 0;

  const answered = transcript
    .slice(0, transcriptRows)
    .map(([label, text]): Line => [good('✔ '), label.padEnd(11), dim(text)]);
  const isStart = flow.context.opensHome && flow.step === 'home' && flow.trail.length === 1 && state.input.text === '';
  const gap = (count: number): Line[] => Array(count).fill('');

  const help = helpLine([...keys, ...(isStart ? ['esc quit'] : ['esc back', 'ctrl-c quit'])], width);

  return (
    <>
      <Rows lines={[header(state, width), ...answered, ...gap(gapAbove), ...heading.slice(0, headingRows)]} />
      <ScrollWindow lines={intro} height={introRows} keys="pgdn for more" />
      <Rows lines={gap(gapBelow)} />
      {children(bodyRows)}
      <Rows lines={[...complaint.slice(0, complaintRows), ...gap(gapAtEnd), help]} />
    </>
  );
}
