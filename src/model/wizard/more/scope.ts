import type { Edit } from '../../../toml/edits.ts';
import type { TomlTable } from '../../../toml/values.ts';
import { inFile, type KeyChange } from '../../config/change.ts';
import { givenBy, inheritedBy } from '../../config/resolve.ts';
import { fileAt, type Setup } from '../../config/setup.ts';
import { overlayPath } from '../../paths.ts';
import { previewSetup } from '../answers.ts';
import type { Ask, Move, Progress, Question } from '../question.ts';

/** The file that "More settings" is writing to, with every answer so far. */
export interface FormFile {
  progress: Progress;
  setup: Setup;
  file: string;
  /** What the file itself holds. */
  own: TomlTable;
  /** What the layers below it hold. */
  below: TomlTable;
  /** Both together. */
  merged: TomlTable;
  /** Records the edits and goes on to `next`. */
  edit(edits: Edit[], next: Ask): Move;
  /** The same for changes that reach other files too. */
  change(changes: KeyChange[], next: Ask): Move;
}

/** One row of "More settings". `back` is the list, to return to when it is answered. */
export interface Item {
  /** The key that it writes, which the search matches too. */
  key: string;
  group: string;
  label: string;
  help: string;
  value(scope: FormFile): string;
  ask(scope: FormFile, back: Ask): Question;
}

function scopeOf(progress: Progress): FormFile {
  const { context, answers } = progress;
  const setup = previewSetup({ context, answers: { ...answers, trust: undefined } });
  const file = answers.extrasProfile === undefined ? context.file : overlayPath(setup.machine, answers.extrasProfile);
  const change: FormFile['change'] = (changes, next) => ({
    answers: { ...answers, extras: [...answers.extras, ...changes] },
    next,
  });
  return {
    progress,
    setup,
    file,
    own: fileAt(setup, file).doc.data,
    below: inheritedBy(setup, file).merged,
    merged: givenBy(setup, file).merged,
    edit: (edits, next) => change(inFile(file, edits), next),
    change,
  };
}

/** A question that is built anew each time it is reached, and so shows the edits made since. */
export function scoped(ask: (scope: FormFile) => Question): Ask {
  return (progress) => ask(scopeOf(progress));
}

export function textQuestion(title: string, intro: string, answer: (text: string) => Move, initial = ''): Question {
  return { kind: 'text', id: title, title, intro: intro ? [intro] : [], initial, answer };
}
