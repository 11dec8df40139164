import type { Edit } from '../../../toml/edits.ts';
import { type FormFile, scoped } from '../more/scope.ts';
import type { Ask, Choice, Question } from '../question.ts';
import { askForm, type Form } from './run.ts';

/** Why an entry can be neither edited nor removed in the file at hand. */
export const DEFINED_BELOW = 'it is defined in a file below this one';

/** A list of entries, which is come back to after each change. `rows` is given that way back. */
export function askList(
  title: string,
  rows: (scope: FormFile, list: Ask) => Choice[],
  intro?: string[],
): (scope: FormFile, back: Ask) => Question {
  const ask = (scope: FormFile, back: Ask): Question => ({
    kind: 'choice',
    id: `list of ${title}`,
    title,
    intro,
    initial: 'done',
    options: [
      { id: 'done', label: 'Done', choose: () => ({ next: back }) },
      ...rows(
        scope,
        scoped((later) => ask(later, back)),
      ),
    ],
  });
  return ask;
}

export function formRow(label: string, form: () => Form): Choice {
  return { id: label, label, choose: () => ({ next: askForm(form()) }) };
}

export interface Entry {
  title: string;
  intro?: string[];
  /** Undefined for a kind of entry that has no form. */
  form: Form | undefined;
  removal: Edit;
  /** Why it can be neither edited nor removed. */
  unavailable?: string;
  /** What else can be done with it. */
  more?: Choice[];
}

export function askEntry(
  scope: FormFile,
  list: Ask,
  { title, intro, form, removal, unavailable, more = [] }: Entry,
): Question {
  return {
    kind: 'choice',
    id: 'entry',
    title,
    intro,
    initial: 'leave',
    options: [
      { id: 'leave', label: 'Leave it as it is', choose: () => ({ next: list }) },
      ...(form ? [{ ...formRow('Edit it…', () => form), unavailable }] : []),
      ...more,
      { id: 'remove', label: 'Remove it', unavailable, choose: () => scope.edit([removal], list) },
    ],
  };
}
