import { entriesAt } from '../../../toml/values.ts';
import { setOrRemove } from '../../change.ts';
import { maskValue } from '../../secrets.ts';
import type { Ask, Choice, Move, Question } from '../question.ts';
import { variableName, withoutSecret } from './input.ts';
import { askText, type Item, type Scope, scoped } from './scope.ts';

const TABLE = ['shell_environment_policy', 'set'];

function askVariables(scope: Scope, back: Ask): Question {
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
