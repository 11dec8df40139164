import { givenBy, launchCommand } from '../../config/resolve.ts';
import type { ConfigFile } from '../../config/setup.ts';
import { shortPath } from '../../paths.ts';
import type { Recipe } from '../../wizard/answers.ts';
import { listItem } from '../../wizard/form/lists.ts';
import { type FormFile, type FormItem, itemRow, scoped } from '../../wizard/form/scope.ts';
import { ENTRY_ITEMS, MORE_SETTINGS, STEP_ITEMS, searchThrough } from '../../wizard/home/items.ts';
import type { Ask, Choice } from '../../wizard/question.ts';
import { modelSummary } from '../../wizard/summaries.ts';
import { isProfileName } from './names.ts';
import { askNewProfile, freeTemplates, profileDetails, WHAT_PROFILES_ARE } from './questions.ts';

function removeRow(scope: FormFile, list: Ask, name: string, file: string): Choice {
  const removal: Recipe = () => [{ op: 'write', file, text: undefined }];
  return {
    id: 'remove',
    label: 'Remove it',
    hint: `\`${launchCommand(name)}\` then runs with your base config`,
    choose: () => scope.change([removal], list),
  };
}

/** The rows of the home screen, for the profile's own file. */
function askProfile(name: string, list: Ask): Ask {
  const ask: Ask = scoped((scope) => {
    const items = [...STEP_ITEMS, ...ENTRY_ITEMS, MORE_SETTINGS];
    const rows = [...items.map((item) => itemRow(item, scope, ask)), removeRow(scope, list, name, scope.file)];
    const further = searchThrough(scope, ask, items);
    return {
      kind: 'choice',
      id: `profile ${name}`,
      title: `The profile ${name}`,
      intro: [`Changes go in ${shortPath(scope.setup.machine, scope.file)}, over your base config.`],
      searchable: true,
      initial: 'item model',
      options: [
        { id: 'done', label: 'Done', choose: () => ({ next: list }) },
        ...rows.map((row) => ({ ...row, details: undefined })),
      ],
      reachable: (query) => [...rows, ...further(query)],
    };
  }, name);
  return ask;
}

function profileRow({ setup, progress }: FormFile, list: Ask, name: string, { path, fault }: ConfigFile): Choice {
  const misnamed = isProfileName(name) ? undefined : 'Codex cannot select a profile of this name';
  return {
    id: `profile ${name}`,
    label: name,
    hint: modelSummary(progress.context.catalog, givenBy(setup, path)),
    unavailable: fault ? 'its file cannot be read: see Problems' : misnamed,
    details: () => profileDetails(progress, { name, answers: {} }),
    choose: () => ({ next: askProfile(name, list) }),
  };
}

export const PROFILES: FormItem = listItem({
  key: 'profiles',
  label: 'Profiles',
  help: WHAT_PROFILES_ARE,
  intro: [WHAT_PROFILES_ARE],
  value: ({ setup }) => [...setup.overlays.keys()].join(', ') || 'None',
  rows: (scope, list) => {
    const { setup, progress } = scope;
    return [
      {
        id: 'add',
        label: 'Add a profile…',
        hint: 'with a model of its own, such as a local one',
        choose: () => ({ next: askNewProfile(() => list) }),
      },
      ...[...setup.overlays].map(([name, file]) => profileRow(scope, list, name, file)),
      ...freeTemplates(setup).map(
        ({ name, summary }): Choice => ({
          id: `template ${name}`,
          label: `Add ${name}`,
          hint: summary,
          details: () => profileDetails(progress, { name }),
          choose: () => ({ answers: { ...progress.answers, profiles: [{ name }] }, next: list }),
        }),
      ),
    ];
  },
});
