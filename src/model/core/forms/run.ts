import type { Edit } from '../../../toml/edits.ts';
import { type KeyPath, sameValue, type TomlTable, type TomlValue, valueAt } from '../../../toml/values.ts';
import { setOrRemove } from '../config/change.ts';
import { UsageFailure } from '../failure.ts';
import { MASK, maskValue } from '../secrets/mask.ts';
import { type Ask, choiceQuestion, goTo, type Move, type Option, type Question } from './question.ts';

/** The values that a form edits, by key. A key whose value is undefined is not set. */
export type Values = Readonly<Record<string, TomlValue | undefined>>;

export interface FormStep {
  title: string | ((earlier: Values) => string);
  intro?: string;
  /** Whether to ask this step, given the earlier answers. By default it is asked. */
  when?(earlier: Values): boolean;
  /** If set, the step is a choice, and `read` gets the id of the chosen option as its text. */
  options?: readonly Option[];
  /** Handles pasted JSON, which replaces the answers to this step and the remaining steps. */
  paste?(json: string, earlier: Values): Move;
  /** The text that the step's input starts with. Secrets in `values` are already masked. */
  show(values: Values): string;
  /** Turns the answer into the values that it sets. Throws a `Failure` if the answer is invalid. */
  read(text: string, earlier: Values): Values;
}

/** A series of steps that adds or edits an entry such as a server. Adding and editing differ only in `initial`. */
export interface Form {
  steps: readonly FormStep[];
  initial: Values;
  /** Whether the entry exists already. If so, an answer that is left unchanged is neither checked nor written. */
  exists: boolean;
  /** The config key to save a value under. Undefined for an answer that only decides which steps are asked. */
  pathOf(key: string, values: Values): KeyPath | undefined;
  finish(values: Values): Move;
}

/** A form step that asks for one key's value as text. */
export function textStep(
  key: string,
  title: FormStep['title'],
  intro: string,
  read: (text: string) => TomlValue | undefined,
): FormStep {
  return { title, intro, show: (values) => String(values[key] ?? ''), read: (text) => ({ [key]: read(text) }) };
}

/** The edits that save a form's values. Only keys that differ from `data` are touched, so comments stay. */
export function editsFor(values: Values, pathOf: Form['pathOf'], data: TomlTable): Edit[] {
  const edits = Object.entries(values).flatMap(([key, value]) => {
    const path = pathOf(key, values);
    return path && !sameValue(value, valueAt(data, path)) ? setOrRemove(path, value) : [];
  });
  // Put removals last. If a removal emptied a table before the new keys were set, the table's comments would be lost.
  return edits.toSorted((a, b) => Number(a.op === 'remove') - Number(b.op === 'remove'));
}

type Mask = (key: string, value: TomlValue) => TomlValue;

/** Joins all the strings in the values with NUL, a character that the user cannot type. */
const lineOf = (values: readonly (TomlValue | undefined)[]): string =>
  values
    .flat()
    .filter((value) => typeof value === 'string')
    .join('\0');

/** The word before each `********` in a line, such as `--token` or `?key=`. */
const leadsIn = (line: string): string[] =>
  line
    .split(MASK)
    .slice(0, -1)
    .map((before) => /[^\s\0]*[\s\0]*$/.exec(before.slice(-100))?.[0] ?? '');

/** Compares `line` with its masked copy, and returns the text behind each `********`, in order. */
function hiddenIn(line: string, masked: string): string[] {
  const parts = masked.split(MASK).map((part) => part.replace(/\W/g, '\\$&'));
  return new RegExp(`^${parts.join('([^\\0]+?)')}$`).exec(line)?.slice(1) ?? [];
}

function misplaced(): UsageFailure {
  return new UsageFailure(
    `${MASK} stands for a saved secret, and cannot go there.`,
    'Leave it behind the word that it followed.',
  );
}

/** Replaces each `********` in an answer with its saved secret. `dropsSecret` is true if the user deleted one. */
function withSecrets(answer: Values, saved: Values, mask: Mask): { changed: Values; dropsSecret: boolean } {
  const keys = Object.keys(answer);
  const lineIn = (values: Values): string => lineOf(keys.map((key) => values[key]));
  const masked = (values: Values): TomlValue[] => keys.map((key) => mask(key, values[key] ?? []));
  const shown = lineOf(masked(saved));
  const leads = leadsIn(shown);
  const unused = hiddenIn(lineIn(saved), shown).map((text, index) => ({ text, lead: leads[index] }));

  const wanted = leadsIn(lineIn(answer));
  const take = (index: number): string | undefined => (index < 0 ? undefined : unused.splice(index, 1)[0]?.text);
  const byLead = wanted.map((lead) => take(unused.findIndex((secret) => secret.lead === lead)));
  // If the user edited the word before a `********`, match secrets by position, provided that no mask was deleted.
  const secrets = byLead.map((text) => text ?? take(wanted.length === leads.length ? 0 : -1));
  if (secrets.includes(undefined)) throw misplaced();

  const unmask = (value: TomlValue): TomlValue => {
    if (Array.isArray(value)) return value.map(unmask);
    return typeof value === 'string' ? value.replaceAll(MASK, () => secrets.shift() ?? MASK) : value;
  };
  const changed = Object.fromEntries(Object.entries(answer).map(([key, value]) => [key, value && unmask(value)]));
  // Refuse to move a secret to a place where it would not be masked, since the review would then show it.
  if (!sameValue(masked(changed), masked(answer))) throw misplaced();
  return { changed, dropsSecret: wanted.length < leads.length };
}

/** One run of a form. `typed` remembers each step's text, so that going back and forth loses no answer. */
interface FormRun {
  form: Form;
  typed: Map<FormStep, string>;
}

const NOT_ONE_LINE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/u;

function askToDropSecret(again: Ask, drop: () => Move): Question {
  const intro = ['The asterisks stood for it. It may be your only copy.'];
  return choiceQuestion('That answer leaves out a secret that is saved there. Remove it?', intro, [
    goTo('no', 'No, start that answer again', again),
    { id: 'yes', label: 'Yes, remove the secret', choose: drop },
  ]);
}

function askStep(run: FormRun, step: FormStep, values: Values): Question {
  const { form, typed } = run;
  const mask = (key: string, value: TomlValue): TomlValue => maskValue(form.pathOf(key, values) ?? [], value);
  const masked = Object.entries(values).map(([key, value]) => [key, value === undefined ? value : mask(key, value)]);
  const present = step.show(Object.fromEntries(masked)).trim();
  const shown = NOT_ONE_LINE.test(present) ? '' : present;
  const keep = (text: string): void => void typed.set(step, text);
  const onward = (changed: Values): Move => moveTo(run, form.steps.indexOf(step) + 1, { ...values, ...changed });

  const answer = (text: string): Move => {
    const read = form.exists && text === shown ? {} : step.read(text, values);
    const { changed, dropsSecret } = withSecrets(read, values, mask);
    keep(dropsSecret ? shown : text);
    if (!dropsSecret) return onward(changed);
    const agree = (): Move => {
      keep(text);
      return onward(changed);
    };
    return { next: () => askToDropSecret(() => askStep(run, step, values), agree) };
  };

  const title = typeof step.title === 'string' ? step.title : step.title(values);
  const intro =
    shown === present ? step.intro : 'What is there now does not fit on one line. Leave this empty to keep it.';
  const asked = { id: title, title, intro: intro ? [intro] : [], initial: typed.get(step) ?? shown };
  const { paste } = step;
  const options = step.options?.map((option) => ({ ...option, choose: () => answer(option.id) }));
  return options
    ? { ...asked, kind: 'choice', options }
    : { ...asked, kind: 'text', answer, keep, paste: paste && ((json) => paste(json, values)) };
}

const nextStep = ({ steps }: Form, position: number, values: Values): FormStep | undefined =>
  steps.slice(position).find(({ when }) => when?.(values) ?? true);

function moveTo(run: FormRun, position: number, values: Values): Move {
  const step = nextStep(run.form, position, values);
  return step ? { next: () => askStep(run, step, values) } : run.form.finish(values);
}

export function askForm(form: Form): () => Question {
  const step = nextStep(form, 0, form.initial);
  if (!step) throw new Error('The form has no question');
  const run: FormRun = { form, typed: new Map() };
  return () => askStep(run, step, form.initial);
}
