import { sameValue } from '../../../toml/values.ts';
import { previewChanges } from '../../core/config/change.ts';
import { resolveUpTo } from '../../core/config/resolve.ts';
import { type ConfigFile, fileAt } from '../../core/config/setup.ts';
import { type DeferredChanges, repairedSetup } from '../../core/forms/answers.ts';
import { askInFile, askList, type FormFile, type FormItem, itemRow, listItem } from '../../core/forms/items.ts';
import { type Ask, type Choice, choiceQuestion, goTo, textQuestion } from '../../core/forms/question.ts';
import { LEGACY_PROFILES_KEY } from '../../core/keys/profiles.ts';
import { launchCommand, shortPath } from '../../core/machine.ts';
import { describeEffect, effectsAnywhere } from '../../engine/effects.ts';
import { promoteChanges } from '../../engine/merge.ts';
import { modelSummary } from '../../subjects/models/index.ts';
import { freeProfileName, freeTemplates, isProfileName, renameChanges } from '../../subjects/profiles/index.ts';
import { askNewProfile, profileDetails, WHAT_PROFILES_ARE } from '../questions/profiles.ts';
import { ENTRY_ITEMS, MORE_SETTINGS, STEP_ITEMS, searchThrough } from './items.ts';

/** Returns a reason if the profile has unsaved changes. A rename copies the saved file, and so would lose them. */
function whyUnmovable({ progress, setup, file }: FormFile): string | undefined {
  const saved = fileAt(repairedSetup(progress), file);
  const isSaved = saved.text !== undefined && sameValue(saved.doc.data, fileAt(setup, file).doc.data);
  return isSaved ? undefined : 'save your changes to it first';
}

function askNewName(scope: FormFile, list: Ask, name: string) {
  const { setup, file, progress } = scope;
  const answer = (text: string) => {
    if (text === name) return { next: list };
    const newName = freeProfileName(text, setup);
    // Also check the files on disk: a profile that is about to be removed keeps its name until the save.
    freeProfileName(text, repairedSetup(progress));
    const form = progress.context.formOf(file);
    const rename: DeferredChanges = (current) => renameChanges(current, name, newName, form);
    rename.renames = [name, newName];
    return scope.change([rename], list);
  };
  const intro = `Update your scripts: \`${launchCommand(name)}\` will silently run with your base config.`;
  return textQuestion(`What shall the profile ${name} be called?`, intro, answer, name);
}

/** Asks whether to copy a profile into the base config, listing the same effects as `profile promote` does. */
function askToPromote(scope: FormFile, back: Ask, list: Ask, name: string) {
  const changes = promoteChanges(scope.setup, name);
  const effects = effectsAnywhere(scope.setup, previewChanges(scope.setup, changes));
  const intro = [
    'They are copied into your base config, so your other profiles get each one that they do not set.',
    ...effects.map((effect) => `• ${describeEffect(effect)}`),
  ];
  return choiceQuestion(`Give plain \`codex\` the settings of ${name}?`, intro, [
    goTo('no', 'No', back),
    { id: 'yes', label: 'Yes', choose: () => scope.change(changes, list) },
  ]);
}

/** A profile's screen: the home screen's rows, applied to the profile's file. */
function askProfile(name: string, list: Ask): Ask {
  const items = [...STEP_ITEMS, ...ENTRY_ITEMS, MORE_SETTINGS];
  const rows = (scope: FormFile, back: Ask): Choice[] => [
    ...items.map((item) => ({ ...itemRow(item, scope, back), details: undefined })),
    goTo('promote', 'Make it the default…', () => askToPromote(scope, back, list, name), { keywords: 'promote' }),
    goTo('rename', 'Rename it…', () => askNewName(scope, list, name), { unavailable: whyUnmovable(scope) }),
    {
      id: 'remove',
      label: 'Remove it',
      hint: `\`${launchCommand(name)}\` then runs with your base config`,
      choose: () => scope.change([() => [{ op: 'write', file: scope.file, text: undefined }]], list),
    },
  ];
  const search = (scope: FormFile, back: Ask) => searchThrough(scope, back, items);
  return askInFile((scope) => {
    const intro = [`Changes go in ${shortPath(scope.setup.machine, scope.file)}, over your base config.`];
    return askList(scope, list, { key: 'profile', label: `The profile ${name}`, intro, rows, search });
  }, name);
}

function profileRow({ setup, progress }: FormFile, list: Ask, name: string, { path, fault }: ConfigFile): Choice {
  const misnamed = isProfileName(name) ? undefined : 'Codex cannot select a profile of this name';
  return goTo(`profile ${name}`, name, askProfile(name, list), {
    hint: modelSummary(progress.context.catalog, resolveUpTo(setup, path)),
    unavailable: fault ? 'its file cannot be read: see Problems' : misnamed,
    details: () => profileDetails(progress, { name, answers: {} }),
  });
}

export const PROFILES_ITEM: FormItem = listItem({
  // A project's config may not set `profiles`, so using that key here makes `usableIn` hide the row for a project.
  key: LEGACY_PROFILES_KEY,
  label: 'Profiles',
  help: WHAT_PROFILES_ARE,
  intro: [WHAT_PROFILES_ARE],
  value: ({ setup }) => [...setup.overlays.keys()].join(', ') || 'None',
  rows: (scope, list) => {
    const { setup, progress } = scope;
    const askNew = askNewProfile(() => list);
    return [
      goTo('add', 'Add a profile…', askNew, { hint: 'with a model of its own, such as a local one' }),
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
