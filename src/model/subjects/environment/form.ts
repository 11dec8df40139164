import { entriesAt, namesAt, type TomlTable, valueAt } from '../../../toml/values.ts';
import { setOrRemove } from '../../core/config/change.ts';
import { untakenName, variableName } from '../../core/forms/input.ts';
import { askEntry, type FormFile, type FormItem, listItem } from '../../core/forms/items.ts';
import { type Ask, type Choice, goTo, listFrom, type Move, textQuestion } from '../../core/forms/question.ts';
import { settingAt, settingItem } from '../../core/forms/setting-rows.ts';
import { FILTERS_TABLE, SHELL_ENVIRONMENT_POLICY, VARIABLES_TABLE } from '../../core/keys/environment.ts';
import { factsAt } from '../../core/keys/facts.ts';
import { setVariable } from './variables.ts';

const valueItem = (name: string): FormItem => settingItem(settingAt([...VARIABLES_TABLE, name]));

function addingRow(scope: FormFile, list: Ask): Choice {
  const answer = (text: string): Move => {
    const name = untakenName(variableName(text), namesAt(scope.own, VARIABLES_TABLE));
    return { next: () => valueItem(name).ask(scope, list) };
  };
  const intro = 'Codex does not expand $OTHER in its value.';
  return goTo('add', 'Add a variable…', () => textQuestion('What is the variable called?', intro, answer));
}

function variableRow(scope: FormFile, list: Ask, name: string): Choice {
  const hint = valueItem(name).value(scope);
  const more = [goTo('edit', 'Edit it…', () => valueItem(name).ask(scope, list))];
  const remove = (): Move => scope.edit([setVariable(name, undefined)], list);
  const entry = { title: `The variable ${name}`, intro: [hint], form: undefined, more, remove };
  return goTo(`variable ${name}`, name, () => askEntry(list, entry), { hint });
}

export const VARIABLES_ITEM: FormItem = listItem({
  key: VARIABLES_TABLE.join('.'),
  label: 'Set variables',
  title: 'Variables that every command gets',
  help: factsAt(VARIABLES_TABLE).description ?? '',
  value: ({ merged }) => namesAt(merged, VARIABLES_TABLE).join(', ') || 'none',
  rows: (scope, list) => [
    addingRow(scope, list),
    ...namesAt(scope.own, VARIABLES_TABLE).map((name) => variableRow(scope, list, name)),
  ],
});

const excludedIn = (data: TomlTable): string[] =>
  entriesAt(data, FILTERS_TABLE).flatMap(([pattern, action]) => (action === 'exclude' ? pattern : []));

/** Makes the form's `exclude` row edit the `filters` table, if any, since Codex refuses `exclude` beside `filters`. */
export function excludeItemForFilters(item: FormItem, { merged }: FormFile): FormItem {
  if (item.key !== `${SHELL_ENVIRONMENT_POLICY}.exclude` || valueAt(merged, FILTERS_TABLE) === undefined) return item;
  const ask: FormItem['ask'] = (scope, back) => {
    const shown = excludedIn(scope.own);
    const answer = (text: string): Move => {
      const wanted = listFrom(text, shown);
      const edits = [...wanted, ...shown].map((pattern) =>
        setOrRemove([...FILTERS_TABLE, pattern], wanted.includes(pattern) ? 'exclude' : undefined),
      );
      return scope.edit(edits, back);
    };
    return textQuestion(item.label, `${item.help} Separate them with commas.`, answer, shown.join(', '));
  };
  const value = (scope: FormFile): string => excludedIn(scope.merged).join(', ') || 'none';
  return { ...item, key: FILTERS_TABLE.join('.'), value, ask };
}
