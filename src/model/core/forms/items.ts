import type { Edit } from '../../../toml/edits.ts';
import { type KeyPath, type TomlTable, valueAt } from '../../../toml/values.ts';
import { inFile } from '../config/change.ts';
import { isProjectFile } from '../config/files.ts';
import { type Resolution, resolveBelow, resolveUpTo } from '../config/resolve.ts';
import { fileAt, type Setup } from '../config/setup.ts';
import { factsAt } from '../keys/facts.ts';
import { overlayPath, shortPath } from '../machine.ts';
import { type Answers, previewSetup } from './answers.ts';
import { type Ask, type Choice, choiceQuestion, goTo, type Move, type Progress, type Question } from './question.ts';
import { askForm, type Form } from './run.ts';

/** The file that a home screen form edits, with all the answers so far applied. */
export interface FormFile {
  progress: Progress;
  setup: Setup;
  file: string;
  inProject: boolean;
  /** The profile that `file` belongs to. Undefined for the base config and for a project's file. */
  profile: string | undefined;
  /** The settings that Codex resolves from this file and the lower-priority config files. */
  result: Resolution;
  /** The settings in the file itself. */
  own: TomlTable;
  /** The settings that this file inherits from lower-priority config files. */
  below: TomlTable;
  /** This file's settings merged over the inherited ones. */
  merged: TomlTable;
  /** Adds edits of this file to the answers, and goes on to `next`. */
  edit(edits: Edit[], next: Ask): Move;
  /** Like `edit`, but for changes to any file. */
  change(changes: Answers['extras'], next: Ask): Move;
  /** Makes another screen for the same config file. When it opens, `ask` gets a `FormFile` with the latest answers. */
  open(ask: (later: FormFile) => Question): Ask;
}

/** One row of the home screen. `back` is the screen to return to once the row's question is answered. */
export interface FormItem {
  /** The config key that the row edits. The search matches it too. */
  key: string;
  label: string;
  help: string;
  value(scope: FormFile): string;
  ask(scope: FormFile, back: Ask): Question;
  /** The rows of the list that this item opens, so that a search can find them without opening it. */
  rows?(scope: FormFile, back: Ask): Choice[];
}

function scopeOf(progress: Progress, profile: string | undefined): FormFile {
  const { context, answers } = progress;
  const setup = previewSetup(progress);
  const file = profile === undefined ? context.file : overlayPath(setup.machine, profile);
  const result = resolveUpTo(setup, file);
  const change: FormFile['change'] = (changes, next) => {
    const changed = { ...answers, extras: [...answers.extras, ...changes] };
    // Previewing throws if the change cannot be made, so the error shows while its question is still on screen.
    previewSetup({ context, answers: changed });
    return { answers: changed, next };
  };
  return {
    progress,
    setup,
    file,
    inProject: isProjectFile(setup, file),
    profile,
    result,
    own: fileAt(setup, file).doc.data,
    below: resolveBelow(setup, file).merged,
    merged: result.merged,
    edit: (edits, next) => change(inFile(file, edits), next),
    change,
    open: (ask) => askInFile(ask, profile),
  };
}

/** Makes a screen that edits the wizard's config file, or `profile`'s file. Each visit shows the latest edits. */
export function askInFile(ask: (scope: FormFile) => Question, profile?: string): Ask {
  return Object.assign((progress: Progress) => ask(scopeOf(progress, profile)), { closesRound: true as const });
}

/** Whether the key can be set in this file. Codex ignores some keys, such as `notify`, in a project's file. */
export const canHold = ({ inProject }: FormFile, path: KeyPath): boolean => !inProject || !factsAt(path).barred;

export function itemRow(item: FormItem, scope: FormFile, back: Ask): Choice {
  return {
    id: `item ${item.key}`,
    label: item.label,
    hint: item.value(scope),
    keywords: `${item.key} ${item.help}`,
    details: () => [['About', item.help]],
    choose: () => ({ next: scope.open((later) => item.ask(later, back)) }),
  };
}

/** If the entry is inherited from another file, returns the reason it cannot be edited: "it is defined in FILE". */
export function definedBelow({ setup, file }: FormFile, path: string[]): string | undefined {
  const layer = resolveBelow(setup, file).layers.findLast((one) => valueAt(one.file.doc.data, path) !== undefined);
  return layer && `it is defined in ${shortPath(setup.machine, layer.file.path)}`;
}

interface List extends Pick<FormItem, 'key' | 'label'> {
  rows(scope: FormFile, back: Ask): Choice[];
  /** The heading of the list's screen. Defaults to `label`. */
  title?: string;
  intro?: string[];
  /** Further rows that the list's search can find, besides those that it shows. */
  search?(scope: FormFile, back: Ask): (query: string) => Choice[];
  paste?(scope: FormFile, back: Ask, json: string): Move;
}

/** A searchable list of entries. The user returns to the list after each change. */
export function askList(scope: FormFile, back: Ask, list: List): Question {
  const { key, label, title = label, intro, rows, search, paste } = list;
  const again = scope.open((later) => askList(later, back, list));
  const options = rows(scope, again);
  const further = search?.(scope, again);
  return {
    kind: 'choice',
    id: `list of ${key} in ${scope.file}`,
    title,
    intro,
    searchable: true,
    initial: options.find(({ unavailable }) => !unavailable)?.id ?? 'done',
    options: [goTo('done', 'Done', back), ...options],
    reachable: further && ((query) => [...options, ...further(query)]),
    paste: paste && ((json) => paste(scope, again, json)),
  };
}

/** A home screen item that opens a list. */
export function listItem(list: List & Omit<FormItem, 'ask'>): FormItem {
  return { ...list, ask: (scope, back) => askList(scope, back, list) };
}

export function formRow(label: string, form: () => Form): Choice {
  return { id: label, label, choose: () => ({ next: askForm(form()) }) };
}

interface ListEntry {
  title: string;
  intro?: string[];
  /** The form that edits the entry. Left out if entries of its kind cannot be edited. */
  form?: Form;
  remove(): Move;
  /** Why the entry can be neither edited nor removed. */
  unavailable?: string;
  /** Why the entry cannot be removed, although it can be edited. */
  whyNeeded?: string;
  /** Further actions, which are listed between "Edit it" and "Remove it". */
  more?: Choice[];
}

export function askEntry(back: Ask, entry: ListEntry): Question {
  const { title, intro = [], form, remove, unavailable, whyNeeded, more = [] } = entry;
  const options = [
    goTo('leave', 'Leave it as it is', back),
    ...(form ? [{ ...formRow('Edit it…', () => form), unavailable }] : []),
    ...more,
    { id: 'remove', label: 'Remove it', unavailable: unavailable ?? whyNeeded, choose: remove },
  ];
  return { ...choiceQuestion(title, intro, options), id: 'entry' };
}
