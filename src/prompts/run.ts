import type { Answers } from '../model/wizard/answers.ts';
import { advance, type Flow, goBack, withCatalog } from '../model/wizard/flow.ts';
import type { ReviewQuestion } from '../model/wizard/question.ts';
import type { Services } from '../model/wizard/services.ts';
import { numberedSteps } from '../model/wizard/steps.ts';
import type { Line } from '../report/line.ts';
import { reviewLines, reviewStatus } from '../report/review.ts';
import { askChoice, askSwitches, askText, type Reply, type Say } from './questions.ts';

async function askReview(flow: Flow, question: ReviewQuestion, services: Services, say: Say): Promise<Reply> {
  const review = await services.review(flow.answers);
  say([...reviewLines(review, flow.context.setup.machine), '', reviewStatus(review), '']);
  const save = {
    id: 'save',
    label: review.updates.length > 0 ? 'Save' : 'Finish',
    unavailable: review.refusals.length > 0 ? 'see the error above' : undefined,
    choose: () => ({ next: 'save' }) as const,
  };
  const others = question.options.map((option) => ({
    ...option,
    label: /\d/.test(option.id) ? `Change: ${option.label}` : option.label,
  }));
  const quit = { id: 'quit', label: 'Quit without saving', choose: () => ({ next: 'quit' }) as const };
  return askChoice(
    { ...question, kind: 'choice', options: [save, ...others, quit], initial: save.unavailable ? 'quit' : 'save' },
    say,
  );
}

function heading({ context, step, question, trail }: Flow): Line[] {
  const steps = numberedSteps(context);
  const position = steps.findIndex(({ id }) => id === step) + 1;
  const count = position > 0 && trail.length === 1 ? `Step ${position} of ${steps.length}. ` : '';
  return ['', { text: count + question.title, tone: 'bold' }, ...(question.intro ?? [])];
}

function ask(flow: Flow, services: Services, say: Say): Promise<Reply> {
  const { question } = flow;
  say(heading(flow));
  if (question.kind === 'choice') return askChoice(question, say);
  if (question.kind === 'switches') return askSwitches(question, say);
  return question.kind === 'review' ? askReview(flow, question, services, say) : askText(question);
}

/** A printed list cannot be corrected later, so a prompt Codex gets this long to supply its own. */
const CATALOG_WAIT_MS = 150;

/** The wizard's questions line by line, with nothing redrawn. */
export async function runPrompts(start: Flow, services: Services, say: Say): Promise<Answers | undefined> {
  let flow = start;
  const catalog = services.catalog().then((answer) => {
    flow = withCatalog(flow, answer);
  });
  await Promise.race([catalog, new Promise((done) => setTimeout(done, CATALOG_WAIT_MS).unref())]);
  say(['Enter takes the answer in [brackets]. "<" goes back, and Ctrl-C quits without saving.']);
  while (!flow.outcome) {
    const reply = await ask(flow, services, say);
    flow = reply === 'back' ? (goBack(flow) ?? flow) : advance(flow, reply);
  }
  return flow.outcome === 'save' ? flow.answers : undefined;
}
