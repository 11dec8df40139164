import { Box, useApp, useInput } from 'ink';
import { type ReactElement, useCallback, useEffect, useReducer, useRef } from 'react';
import { type Flow, needsCheckup, type Services } from '../model/wizard/flow.ts';
import { currentReview, reduce, type Scrollable, stateFor } from '../model/wizard/reducer.ts';
import { ScreenContext } from './Frame.tsx';
import { keysOf } from './keys.ts';
import { ListScreen } from './ListScreen.tsx';
import { ReviewScreen } from './ReviewScreen.tsx';
import { TextScreen } from './TextScreen.tsx';

interface WizardProps {
  start: Flow;
  services: Services;
  size: { columns: number; rows: number };
  coloured: boolean;
  onFinish(flow: Flow): void;
}

/** The wait before asking Codex for its models. Loading that code at once would slow the response to the first keys. */
const CATALOG_DELAY_MS = 120;

/** How long after a key press the user still counts as typing. */
const TYPING_MS = 200;

/** Waits until the user stops typing. Background work shares the screen's thread, and would otherwise delay keys. */
async function untilNoTyping(lastKey: { current: number }): Promise<void> {
  do await new Promise((resume) => setTimeout(resume, 10));
  while (performance.now() - lastKey.current < TYPING_MS);
}

function Screen({ question }: Pick<Flow, 'question'>): ReactElement {
  if (question.kind === 'review') return <ReviewScreen question={question} />;
  return question.kind === 'text' ? <TextScreen /> : <ListScreen question={question} />;
}

export function Wizard({ start, services, size, coloured, onFinish }: WizardProps): ReactElement {
  const { exit } = useApp();
  const [state, dispatch] = useReducer(reduce, start, stateFor);
  const { flow } = state;

  const scrollable = useRef<Scrollable>({ page: 0, limit: 0 });
  const lastKey = useRef(-Infinity);

  useInput(
    useCallback((input, inkKey) => {
      lastKey.current = performance.now();
      for (const key of keysOf(input, inkKey)) dispatch({ type: 'key', key, scrollable: scrollable.current });
    }, []),
  );

  useEffect(() => {
    const ask = () => services.catalog().then((codex) => dispatch({ type: 'results', results: { codex } }), exit);
    const timer = setTimeout(ask, CATALOG_DELAY_MS);
    return () => clearTimeout(timer);
  }, [services, exit]);

  const isCheckupDue = needsCheckup(flow);
  useEffect(() => {
    if (!isCheckupDue) return;
    const checking = services.checkup(() => untilNoTyping(lastKey));
    checking.then((checkup) => dispatch({ type: 'results', results: { checkup } }), exit);
  }, [isCheckupDue, services, exit]);

  const unreviewed =
    flow.question.kind === 'review' && !flow.outcome && !currentReview(state) ? flow.answers : undefined;
  useEffect(() => {
    if (unreviewed)
      services.review(unreviewed).then((result) => dispatch({ type: 'review', answers: unreviewed, result }), exit);
  }, [unreviewed, services, exit]);

  useEffect(() => {
    if (!flow.outcome) return;
    onFinish(flow);
    exit();
  }, [flow, onFinish, exit]);

  const width = Math.max(10, size.columns - 2);
  // Ink ends each frame with a line break, which takes up the terminal's last row.
  const height = size.rows - 1;
  return (
    <ScreenContext value={{ state, width, height, coloured, scrollable }}>
      <Box flexDirection="column" paddingLeft={1} width={width + 2}>
        <Screen question={flow.question} />
      </Box>
    </ScreenContext>
  );
}
