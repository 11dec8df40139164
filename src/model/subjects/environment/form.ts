import { entriesAt, type TomlTable, valueAt } from '../../../toml/values.ts';
import { setOrRemove } from '../../config/change.ts';
import { maskValue } from '../../secrets/mask.ts';
import { untaken, variableName, withoutSecret } from '../../wizard/form/input.ts';
import { askEntry, formRow, listItem } from '../../wizard/form/lists.ts';
import { editsFor, type Form, type FormStep } from '../../wizard/form/run.ts';
import { type FormFile, type FormItem, textQuestion } from '../../wizard/form/scope.ts';
import { type Ask, type Choice, listFrom, type Move, type Question } from '../../wizard/question.ts';
import { describeKey } from '../descriptions.ts';

const TABLE = ['shell_environment_policy', 'set'];

const pathOf: Form['pathOf'] = (key, { name }) => (key === 'value' ? [...TABLE, String(name)] : undefined);

/** Without `name`, the variable is a new one. */
function variableForm(scope: FormFile, list: Ask, name?: string): Form {
  const taken = entriesAt(scope.own, TABLE).map(([known]) => known);
  const steps: FormStep[] = [
    {
      title: 'What is the variable called?',
      when: () => name === undefined,
      show: () => '',
      read: (text) => ({ name: untaken(variableName(text), taken) }),
    },
    {
      title: (earlier) => `What is the value of ${earlier.name}?`,
      intro: 'It is taken as typed: Codex does not expand $OTHER.',
      show: ({ value }) => String(value ?? ''),
      read: (text, earlier) => ({ value: withoutSecret(text, [...TABLE, String(earlier.name)]) }),
    },
  ];
  return {
    steps,
    initial: name === undefined ? {} : { name, value: valueAt(scope.own, [...TABLE, name]) },
    exists: name !== undefined,
    pathOf,
    finish: (values) => scope.edit(editsFor(values, pathOf, scope.own), list),
  };
}

const variableRows = (scope: FormFile, list: Ask): Choice[] => [
  formRow('Add a variable…', () => variableForm(scope, list)),
  ...entriesAt(scope.own, TABLE).map(([name, value]): Choice => {
    const hint = String(maskValue([...TABLE, name], value));
    const entry = {
      title: `The variable ${name}`,
      intro: [hint],
      form: variableForm(scope, list, name),
      remove: () => scope.edit([setOrRemove([...TABLE, name], undefined)], list),
    };
    return { id: `variable ${name}`, label: name, hint, choose: () => ({ next: () => askEntry(list, entry) }) };
  }),
];

export const VARIABLES: FormItem = listItem({
  key: TABLE.join('.'),
  label: 'Set variables',
  title: 'Variables that every command gets',
  help: describeKey(TABLE) ?? '',
  value: ({ merged }) =>
    entriesAt(merged, TABLE)
      .map(([name]) => name)
      .join(', ') || 'none',
  rows: variableRows,
});

const FILTERS = ['shell_environment_policy', 'filters'];

const excludedIn = (data: TomlTable): string[] =>
  entriesAt(data, FILTERS).flatMap(([pattern, action]) => (action === 'exclude' ? pattern : []));

/** Codex refuses an `exclude` list beside the newer `filters` table, so where that is in use the patterns go there. */
export function throughFilters(item: FormItem, { merged }: FormFile): FormItem {
  if (item.key !== 'shell_environment_policy.exclude' || valueAt(merged, FILTERS) === undefined) return item;
  const ask = (scope: FormFile, back: Ask): Question => {
    const shown = excludedIn(scope.own);
    const answer = (text: string): Move => {
      const wanted = listFrom(text, shown);
      const edits = [...wanted, ...shown].map((pattern) =>
        setOrRemove([...FILTERS, pattern], wanted.includes(pattern) ? 'exclude' : undefined),
      );
      return scope.edit(edits, back);
    };
    return textQuestion(item.label, `${item.help} Separate them with commas.`, answer, shown.join(', '));
  };
  return { ...item, key: FILTERS.join('.'), value: (scope) => excludedIn(scope.merged).join(', ') || 'none', ask };
}
