import { entriesAt, newTable, valueAt } from '../../../toml/values.ts';
import { setOrRemove } from '../../core/config/change.ts';
import { targetOf } from '../../core/forms/answers.ts';
import { askEntry, definedBelow, type FormFile, type FormItem, listItem } from '../../core/forms/items.ts';
import { allKeysRow } from '../../core/forms/key-rows.ts';
import { type Ask, type Choice, goTo, type Question } from '../../core/forms/question.ts';
import { editsFor, type Form } from '../../core/forms/run.ts';
import { DEFAULT_PROVIDER, MODEL_PROVIDER, MODEL_PROVIDERS } from '../../core/keys/providers.ts';
import { listOf } from '../../core/words.ts';
import { askModel } from '../../subjects/models/index.ts';
import {
  BUILT_IN_PROVIDERS,
  definedProviders,
  ENDPOINT_STEPS,
  providerAddress,
  providerName,
  providerRows,
  selectedProvider,
} from '../../subjects/providers/index.ts';

const TABLE = [MODEL_PROVIDERS];

const rowsFor = ({ progress, profile }: FormFile, list: Ask): Choice[] =>
  providerRows(targetOf(progress, profile), askModel(profile, list), list);

function editingForm({ own, edit }: FormFile, back: Ask, id: string): Form {
  const pathOf: Form['pathOf'] = (key) => [...TABLE, id, key];
  const finish: Form['finish'] = (values) => edit(editsFor(values, pathOf, own), back);
  return { steps: ENDPOINT_STEPS, initial: newTable(entriesAt(own, [...TABLE, id])), exists: true, pathOf, finish };
}

/** Why a provider cannot be removed: Codex does not start if a selected provider is not defined. */
function whyNeeded({ setup, file, merged }: FormFile, id: string): string | undefined {
  if (BUILT_IN_PROVIDERS.includes(id)) return undefined;
  if (selectedProvider(merged) === id) return 'it is in use; stop using it first';
  const users = [...setup.overlays].flatMap(([name, { doc }]) =>
    file === setup.user.path && doc.data[MODEL_PROVIDER] === id && !valueAt(doc.data, [...TABLE, id]) ? name : [],
  );
  return users.length > 0 ? `the profile ${listOf(users)} uses it` : undefined;
}

function askDefined(scope: FormFile, list: Ask, id: string): Question {
  const { merged } = scope;
  const unavailable = definedBelow(scope, [...TABLE, id]);
  const [chosen, label] = selectedProvider(merged) === id ? [DEFAULT_PROVIDER, 'Stop using it…'] : [id, 'Use it…'];
  const use = rowsFor(scope, list).flatMap((row) =>
    row.id === chosen ? { ...row, label, hint: chosen === id ? '' : 'back to OpenAI' } : [],
  );
  const again = scope.open((later) => askDefined(later, list, id));
  return askEntry(list, {
    title: `The provider "${id}"`,
    intro: [providerAddress(merged, id)].filter(Boolean),
    form: BUILT_IN_PROVIDERS.includes(id) ? undefined : editingForm(scope, list, id),
    remove: () => scope.edit([setOrRemove([...TABLE, id], undefined)], list),
    unavailable,
    whyNeeded: whyNeeded(scope, id),
    more: [...use, ...(unavailable ? [] : [allKeysRow(scope, again, [...TABLE, id])])],
  });
}

export const PROVIDERS_ITEM: FormItem = listItem({
  key: MODEL_PROVIDERS,
  label: 'Providers',
  help: 'Who serves the model: OpenAI, a server on this machine, a cloud or a gateway.',
  value: ({ merged }) => {
    const present = selectedProvider(merged);
    const others = definedProviders(merged).filter((id) => id !== present);
    return [`${providerName(present)} (in use)`, ...others].join(', ');
  },
  rows: (scope, list) =>
    rowsFor(scope, list).map((row) => {
      const hint = row.id === selectedProvider(scope.merged) ? `in use · ${row.hint}` : row.hint;
      const open = scope.open((later) => askDefined(later, list, row.id));
      return definedProviders(scope.merged).includes(row.id) ? goTo(row.id, row.id, open, { hint }) : { ...row, hint };
    }),
});
