import { isProjectFile } from '../../config/files.ts';
import { isBarredFromProjects } from '../../config/layers.ts';
import { overlayPath, shortPath } from '../../paths.ts';
import { SETTINGS } from '../../settings.ts';
import { throughFilters, VARIABLES } from '../../subjects/environment/form.ts';
import { HOOKS, NOTIFY } from '../../subjects/hooks/form.ts';
import { MCP_SERVERS } from '../../subjects/mcp/form.ts';
import { isProfileName } from '../../subjects/profiles/names.ts';
import { PROVIDER } from '../../subjects/providers/form.ts';
import { RULE_SETS_ITEM } from '../../subjects/rules/questions.ts';
import type { Ask, Choice } from '../question.ts';
import { FEATURES, settingItem } from './plain.ts';
import { type Item, scoped } from './scope.ts';

const GROUPS = ['Model', 'Privacy', 'Shell', 'Tools', 'Files', 'Codex'];

const ITEMS: readonly Item[] = [
  PROVIDER,
  ...SETTINGS.map(settingItem),
  VARIABLES,
  RULE_SETS_ITEM,
  MCP_SERVERS,
  HOOKS,
  NOTIFY,
  FEATURES,
].sort((a, b) => GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group));

const askFile: Ask = scoped(({ setup, progress: { answers } }) => {
  const usable = [...setup.overlays].flatMap(([name, { fault }]) => (isProfileName(name) && !fault ? name : []));
  const row = (profile: string | undefined): Choice => ({
    id: profile ?? 'base config',
    label: profile === undefined ? 'Your base config' : `The profile ${profile}`,
    hint: shortPath(setup.machine, profile === undefined ? setup.user.path : overlayPath(setup.machine, profile)),
    choose: () => ({ answers: { ...answers, extrasProfile: profile }, next: askMore }),
  });
  return {
    kind: 'choice',
    id: 'file',
    title: 'Which file should these settings go into?',
    initial: answers.extrasProfile ?? '',
    options: [undefined, ...new Set([...usable, ...answers.profiles.map(({ name }) => name)])].map(row),
  };
});

export const askMore: Ask = scoped((scope) => {
  const { setup, file } = scope;
  const inProject = isProjectFile(setup, file);
  const items = ITEMS.filter(({ key }) => !inProject || !isBarredFromProjects(key.split('.'))).map((item) =>
    throughFilters(item, scope),
  );
  const fileRow: Choice = {
    id: 'file profile overlay',
    label: 'Write to another file…',
    hint: 'your base config, or a profile',
    choose: () => ({ next: askFile }),
  };
  return {
    kind: 'choice',
    id: 'more',
    title: `More settings for ${shortPath(setup.machine, file)}`,
    searchable: true,
    initial: '',
    options: [
      { id: 'done', label: 'Back to the review', choose: () => ({ next: 'review' }) },
      ...(inProject ? [] : [fileRow]),
      ...items.map(
        (item): Choice => ({
          id: `${item.key} ${item.help}`,
          label: `${item.group.padEnd(8)} ${item.label}`,
          hint: item.value(scope),
          details: () => [
            ['About', item.help],
            ['Key', item.key],
          ],
          choose: () => ({ next: scoped((later) => item.ask(later, askMore)) }),
        }),
      ),
    ],
  };
});
