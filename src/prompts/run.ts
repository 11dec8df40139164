import { describeChanges } from '../model/wizard/changes.ts';
import { advance, type Flow, goBack, withNews } from '../model/wizard/flow.ts';
import type { ReviewQuestion } from '../model/wizard/question.ts';
import type { Services } from '../model/wizard/services.ts';
import { numberedSteps } from '../model/wizard/steps.ts';
import type { Line } from '../report/line.ts';
import { reviewLines, reviewStatus } from '../report/review.ts';
import { askChoice, askSwitches, askText, type Reply, type Say } from './questions.ts';

async function askReview(flow: Flow, question: ReviewQuestion, services: Services, say: Say): Promise<Reply> {
  const review = await services.review(flow.answers);
  say([...reviewLines(review, flow.context.setup.machine, describeChanges(flow)), '', reviewStatus(review), '']);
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

function heading({ context, step, question, trail, from }: Flow): Line[] {
  const steps = numberedSteps(context);
  const position = steps.findIndex(({ id }) => id === step) + 1;
  const count =
    position > 0 && trail.length === 1 && !(step === 'review' && from === 'home')
      ? `Step ${position} of ${steps.length}. `
      : '';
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

const pause = (ms: number): Promise<void> => new Promise((done) => setTimeout(done, ms));

/** The wizard's questions line by line, with nothing redrawn. */
export async function runPrompts(start: Flow, services: Services, say: Say): Promise<Flow> {
  let flow = start;
  const { opensHome } = start.context;
  const askCodex = async (): Promise<void> => {
    const codex = await services.catalog();
    flow = withNews(flow, { codex });
  };
  const askDoctor = async (): Promise<void> => {
    // The home screen lists no model, so its first answer need not wait for Codex.
    await pause(CATALOG_WAIT_MS).then(askCodex);
    const checkup = await services.checkup();
    flow = withNews(flow, { checkup });
  };
  const news = opensHome ? askDoctor() : askCodex();
  if (!opensHome) await Promise.race([news, pause(CATALOG_WAIT_MS)]);
  say(['Enter takes the answer in [brackets]. "<" goes back, and Ctrl-C quits without saving.']);
  while (!flow.outcome) {
    if (flow.question.kind === 'choice' && flow.question.isWaiting) await news;
    const reply = await ask(flow, services, say);
    flow = reply === 'back' ? (goBack(flow) ?? flow) : advance(flow, reply);
  }
  return flow;
}
