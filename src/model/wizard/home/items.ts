import { canHold, type FormFile, type FormItem, itemRow, listItem } from '../../core/forms/items.ts';
import { searchedKeyRows, unknownKeyRows } from '../../core/forms/key-rows.ts';
import type { Ask, Choice } from '../../core/forms/question.ts';
import { settingAt, settingItem, settingRow } from '../../core/forms/setting-rows.ts';
import { DEFAULT_PERMISSIONS } from '../../core/keys/access.ts';
import { APPROVAL_POLICY, APPROVALS_REVIEWER } from '../../core/keys/approval.ts';
import { listedKeys } from '../../core/keys/facts.ts';
import { MODEL_KEY, MODEL_REASONING_EFFORT } from '../../core/keys/models.ts';
import { MODEL_PROVIDER } from '../../core/keys/providers.ts';
import { ACCESS_KEYS } from '../../core/sandbox/policy.ts';
import { accessSummary, askAccess } from '../../subjects/access/index.ts';
import { approvalSummary, askApprovals } from '../../subjects/approval/index.ts';
import { excludeItemForFilters, VARIABLES_ITEM } from '../../subjects/environment/index.ts';
import { FEATURES_ITEM } from '../../subjects/features/index.ts';
import { HOOKS_ITEM } from '../../subjects/hooks/index.ts';
import { MCP_SERVERS_ITEM } from '../../subjects/mcp/index.ts';
import { askModel, modelSummary } from '../../subjects/models/index.ts';
import { PROVIDERS_ITEM } from './providers.ts';

/** Reuses a guided setup question for a home screen row. On a profile's screen, the answer goes to that profile. */
function opening(ask: (profile: string | undefined, next: Ask) => Ask): FormItem['ask'] {
  return ({ profile, progress }, back) => ask(profile, back)(progress);
}

interface StepItem extends FormItem {
  /** The top-level keys that the step's answer is saved in. */
  sets: readonly string[];
  value(scope: Pick<FormFile, 'progress' | 'result'>): string;
}

export const STEP_ITEMS: readonly StepItem[] = [
  {
    key: MODEL_KEY,
    sets: [MODEL_KEY, MODEL_REASONING_EFFORT, MODEL_PROVIDER],
    label: 'Model',
    help: 'The provider, the model and its reasoning effort.',
    value: ({ progress, result }) => modelSummary(progress.context.catalog, result),
    ask: opening(askModel),
  },
  {
    key: APPROVAL_POLICY,
    sets: [APPROVAL_POLICY, APPROVALS_REVIEWER],
    label: 'Approvals',
    help: 'When Codex asks you first.',
    value: ({ result }) => approvalSummary(result),
    ask: opening(askApprovals),
  },
  {
    key: DEFAULT_PERMISSIONS,
    sets: ACCESS_KEYS,
    label: 'Access',
    help: 'The sandbox: what commands may read and write, and whether they have the network.',
    value: ({ result }) => accessSummary(result),
    ask: opening(askAccess),
  },
];

export const ENTRY_ITEMS: readonly FormItem[] = [MCP_SERVERS_ITEM, HOOKS_ITEM, PROVIDERS_ITEM];

export function usableIn(scope: FormFile, items: readonly FormItem[]): FormItem[] {
  return items.filter(({ key }) => canHold(scope, key.split('.')));
}

export const MORE_SETTINGS: FormItem = listItem({
  key: 'more',
  label: 'More settings…',
  title: 'More settings',
  help: 'The settings that people change most. The search reaches every other setting.',
  value: () => '',
  rows: (scope, back) => [
    ...listedKeys().flatMap((key) => {
      const setting = settingAt(key.split('.'));
      const item = excludeItemForFilters(settingItem(setting), scope);
      return usableIn(scope, [item]).map(() => settingRow(setting, scope, back, item));
    }),
    ...usableIn(scope, [VARIABLES_ITEM, FEATURES_ITEM]).map((item) => itemRow(item, scope, back)),
  ],
  search: (scope, back) => searchThrough(scope, back, []),
});

/** The rows of each submenu, as search results. Each row's hint starts with the name of its submenu. */
function entryRows(scope: FormFile, back: Ask, items: readonly FormItem[]): Choice[] {
  return items.flatMap((item) => {
    const rows = item.rows?.(scope, back) ?? [];
    if (item === MORE_SETTINGS) return rows;
    const hintOf = ({ hint }: Choice): string => (hint ? `${item.label} · ${hint}` : item.label);
    return rows.map((row) => ({ ...row, id: `${item.key} ${row.id}`, hint: hintOf(row) }));
  });
}

/** Returns the search function for a menu. For speed, a one-letter query skips the full list of Codex's settings. */
export function searchThrough(scope: FormFile, back: Ask, items: readonly FormItem[]): (query: string) => Choice[] {
  let entries: Choice[] | undefined;
  return (query) => {
    entries ??= entryRows(scope, back, items);
    if (query.trim().length === 1) return entries;
    const listed = new Set(listedKeys().map((key) => `item ${key}`));
    const keys = searchedKeyRows(scope, back, query).filter(({ id }) => !listed.has(id));
    return [...entries, ...entryRows(scope, back, [VARIABLES_ITEM]), ...keys, ...unknownKeyRows(scope, back, query)];
  };
}
