import { entriesAt, type TomlTable, valueAt } from '../../../toml/values.ts';
import { setOrRemove } from '../../config/change.ts';
import { maskValue } from '../../secrets/mask.ts';
import { variableName, withoutSecret } from '../../wizard/more/input.ts';
import { askText, type FormFile, type Item, scoped, textQuestion } from '../../wizard/more/scope.ts';
import { type Ask, type Choice, listFrom, type Move, type Question } from '../../wizard/question.ts';

const TABLE = ['shell_environment_policy', 'set'];

function askVariables(scope: FormFile, back: Ask): Question {
  const again = scoped((later) => askVariables(later, back));
  const add = (): Move =>
    askText('What is the variable called?', '', (typed) => {
      const path = [...TABLE, variableName(typed)];
      const intro = 'It is taken as typed: Codex does not expand $OTHER.';
      return askText('What is its value?', intro, (value) =>
        scope.edit([setOrRemove(path, withoutSecret(value, path))], again),
      );
    });
  const removals = entriesAt(scope.own, TABLE).map(
    ([name, value]): Choice => ({
      id: `remove ${name}`,
      label: `Remove ${name}`,
      hint: String(maskValue([...TABLE, name], value)),
      choose: () => scope.edit([setOrRemove([...TABLE, name], undefined)], again),
    }),
  );
  return {
    kind: 'choice',
    id: 'variables',
    title: 'Variables that every command gets',
    initial: 'done',
    options: [
      { id: 'done', label: 'Done', choose: () => ({ next: back }) },
      { id: 'add', label: 'Add or change one…', choose: add },
      ...removals,
    ],
  };
}

export const VARIABLES: Item = {
  key: TABLE.join('.'),
  group: 'Shell',
  label: 'Set variables',
  help: 'Environment variables that every command gets.',
  value: ({ merged }) =>
    entriesAt(merged, TABLE)
      .map(([name]) => name)
      .join(', ') || 'none',
  ask: askVariables,
};

const FILTERS = ['shell_environment_policy', 'filters'];

const excludedIn = (data: TomlTable): string[] =>
  entriesAt(data, FILTERS).flatMap(([pattern, action]) => (action === 'exclude' ? pattern : []));

/** Codex refuses an `exclude` list beside the newer `filters` table, so where that is in use the patterns go there. */
export function throughFilters(item: Item, { merged }: FormFile): Item {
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
