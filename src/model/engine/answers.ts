import { memoize } from '../../toml/memoize.ts';
import { type Change, inFile, previewChanges, setOrRemove } from '../core/config/change.ts';
import type { Setup } from '../core/config/setup.ts';
import { ANSWER_KEYS, type Answers, type FileAnswers } from '../core/forms/answers.ts';
import { overlayPath } from '../core/machine.ts';
import { accessChanges, windowsSandboxEdits } from '../subjects/access/index.ts';
import { approvalEdits } from '../subjects/approval/index.ts';
import { findTemplate } from '../subjects/profiles/index.ts';
import { providerChanges } from '../subjects/providers/index.ts';
import { ruleSetChanges, rulesFolderFor } from '../subjects/rules/index.ts';
import { trustChanges } from '../subjects/trust/index.ts';

export function answerChanges(setup: Setup, file: string, answers: FileAnswers): Change[] {
  const edits = (['model', 'effort'] as const).flatMap((name) =>
    answers[name] === undefined ? [] : setOrRemove([ANSWER_KEYS[name]], answers[name] ?? undefined),
  );
  return [
    ...(answers.provider === undefined ? [] : providerChanges(setup, file, answers.provider)),
    ...inFile(file, edits),
    ...(answers.approval === undefined ? [] : inFile(file, approvalEdits(setup, file, answers.approval))),
    ...(answers.access ? accessChanges(setup, file, answers.access) : []),
    ...inFile(file, windowsSandboxEdits(setup, file, answers)),
  ];
}

/** Turns the wizard's answers into changes, in order. Each answer is applied to the result of the earlier ones. */
const applyRounds = memoize((answers: Answers, start: Setup, file: string): { changes: Change[]; setup: Setup } => {
  const earlier = answers.earlier && applyRounds(answers.earlier, start, file);
  let setup = earlier?.setup ?? start;
  const changes = [...(earlier?.changes ?? [])];
  const add = (more: Change[]): void => {
    changes.push(...more);
    setup = previewChanges(setup, more);
  };
  add(answerChanges(setup, file, answers.base));
  if (answers.ruleSets) add(ruleSetChanges(setup, rulesFolderFor(setup, file), answers.ruleSets));
  for (const profile of answers.profiles) {
    const overlay = overlayPath(setup.machine, profile.name);
    // Create the profile's file even if every answer is "same as the base", which writes no key.
    if (!setup.overlays.has(profile.name)) add([{ op: 'write', file: overlay, text: '' }]);
    add(answerChanges(setup, overlay, profile.answers ?? findTemplate(profile.name)?.answers(setup, overlay) ?? {}));
  }
  const { trust } = answers;
  if (trust) add(trust.projects.flatMap((project) => trustChanges(setup, project, trust.level)));
  for (const extra of answers.extras) add(typeof extra === 'function' ? extra(setup) : [extra]);
  return { changes, setup };
});

export const applyAnswers = (start: Setup, file: string, answers: Answers) => applyRounds(answers, start, file);
