import { isProjectFile } from '../../config/files.ts';
import { shortPath } from '../../paths.ts';
import { askPasted } from '../../subjects/mcp/paste.ts';
import { PROFILES } from '../../subjects/profiles/form.ts';
import { RULES } from '../../subjects/rules/form.ts';
import { TRUST } from '../../subjects/trust/form.ts';
import { describeChanges } from '../changes.ts';
import { itemRow, scoped } from '../form/scope.ts';
import type { Ask, Choice, Progress } from '../question.ts';
import { ENTRY_ITEMS, MORE_SETTINGS, STEP_ITEMS, searchThrough, usableIn } from './items.ts';
import { problemsRow } from './problems.ts';

const GUIDED: Choice = { id: 'guided', label: 'Run the guided setup…', choose: () => ({ next: 'model' }) };

function reviewRow(progress: Progress): Choice {
  const topics = new Set(describeChanges(progress).map(([label]) => label));
  return {
    id: 'review',
    label: progress.context.opensHome ? 'Review and save…' : 'Back to the review',
    hint: [...topics].join(', ') || 'no change yet',
    choose: () => ({ next: 'review' }),
  };
}

export const askHome: Ask = scoped((scope) => {
  const { setup, file, progress } = scope;
  const { opensHome } = progress.context;
  const inProject = isProjectFile(setup, file);
  const items = usableIn(scope, [...STEP_ITEMS, RULES, PROFILES, ...ENTRY_ITEMS, TRUST, MORE_SETTINGS]).filter(
    (item) => !inProject || (item !== PROFILES && item !== TRUST),
  );
  const rows = [
    ...items.map((item) => itemRow(item, scope, askHome)),
    ...(opensHome ? [GUIDED] : []),
    reviewRow(progress),
  ];
  const problems = opensHome ? [problemsRow(progress, askHome)] : [];
  const further = searchThrough(scope, askHome, items);
  return {
    kind: 'choice',
    id: 'home',
    title: inProject ? `The settings in ${shortPath(setup.machine, file)}` : 'Your Codex setup',
    searchable: true,
    initial: 'item model',
    // Each row says enough, and the screen has no room for more.
    options: [...problems, ...rows].map((row) => ({ ...row, details: undefined })),
    reachable: (query) => [...rows, ...problems, ...further(query)],
    paste: (json) => askPasted(scope, askHome, json),
  };
});
