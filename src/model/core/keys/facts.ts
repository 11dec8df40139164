import type { KeyPath } from '../../../toml/values.ts';
import { ACCESS_ROWS } from './access.ts';
import { APPROVAL_ROWS } from './approval.ts';
import { APP_ROWS } from './apps.ts';
import { DISPLAY_ROWS } from './display.ts';
import { ENVIRONMENT_ROWS } from './environment.ts';
import { FEATURE_ROWS } from './features.ts';
import { HOOK_ROWS } from './hooks.ts';
import { INSTRUCTION_ROWS } from './instructions.ts';
import { MCP_ROWS } from './mcp.ts';
import { MODEL_ROWS } from './models.ts';
import { PRIVACY_ROWS } from './privacy.ts';
import { PROFILE_ROWS } from './profiles.ts';
import { PROVIDER_ROWS } from './providers.ts';
import { type KeyFacts, sharedFacts } from './row.ts';
import { TRUST_ROWS } from './trust.ts';

const OWN_ROWS = [
  MODEL_ROWS,
  FEATURE_ROWS,
  PRIVACY_ROWS,
  ENVIRONMENT_ROWS,
  DISPLAY_ROWS,
  INSTRUCTION_ROWS,
  ACCESS_ROWS,
  APPROVAL_ROWS,
  APP_ROWS,
  HOOK_ROWS,
  MCP_ROWS,
  PROFILE_ROWS,
  PROVIDER_ROWS,
  TRUST_ROWS,
].flatMap((table) => Object.entries(table));

type Row = [key: string, facts: KeyFacts];

/** Lists each renamed key's facts under its old name too, so that secrets and risks are found in older configs. */
function formerRows(rows: Row[]): Row[] {
  return rows
    .filter((row) => row[1].formerly)
    .flatMap(([key, { formerly, label, aliases, topAliases, ...facts }]): Row[] => {
      const former = key.replace(/[^.]+$/, formerly?.name ?? '');
      const below = rows.filter(([inner]) => inner.startsWith(`${key}.`));
      return [
        [former, { ...facts, lastRelease: formerly?.lastRelease }],
        ...below.map(([inner, row]): Row => [former + inner.slice(key.length), { ...row, label: undefined }]),
      ];
    });
}

export const KEY_ROWS: readonly Row[] = OWN_ROWS.concat(formerRows(OWN_ROWS));

interface Branch {
  row?: KeyFacts;
  /** A cache of the key's facts, including inherited ones. */
  facts?: KeyFacts;
  /** A cache of the facts that the key's children inherit. */
  shared?: KeyFacts;
  below: Map<string, Branch>;
}

function treeOf(rows: readonly Row[]): Branch {
  const root: Branch = { below: new Map() };
  for (const [key, row] of rows) {
    let branch = root;
    for (const name of key.split('.')) {
      const next = branch.below.get(name) ?? { below: new Map() };
      branch.below.set(name, next);
      branch = next;
    }
    branch.row = row;
  }
  return root;
}

let tree: Branch | undefined;

/** The facts about the key at `path`. An unknown key gets only inherited facts, so it never counts as harmless. */
export function factsAt(path: KeyPath): KeyFacts {
  tree ??= treeOf(KEY_ROWS);
  let branch = tree;
  for (const step of path) {
    if (typeof step === 'number') continue;
    branch.shared ??= sharedFacts(branch.facts ?? {});
    const next = branch.below.get(step) ?? branch.below.get('*');
    if (!next) return branch.shared;
    next.facts ??= { ...branch.shared, ...next.row };
    branch = next;
  }
  return branch.facts ?? {};
}

/** The correct key for a wrong or outdated name, such as `sandbox_mode` for `sandbox`. Undefined if there is none. */
export function realKey(path: KeyPath): KeyPath | undefined {
  const [parent, name] = [path.slice(0, -1), String(path.at(-1))];
  for (const [key, { formerly, aliases, topAliases }] of KEY_ROWS) {
    if (parent.length === 0 && topAliases?.includes(name)) return key.split('.');
    const steps = formerly?.name === name || aliases?.includes(name) ? key.split('.') : [];
    const isBeside =
      steps.length === path.length && parent.every((step, index) => ['*', step].includes(steps[index] ?? ''));
    if (isBeside) return [...parent, ...steps.slice(-1)];
  }
  return undefined;
}

export function barredKeys(): string[][] {
  return KEY_ROWS.filter((row) => row[1].barred).map(([key]) => key.split('.'));
}

/** The keys on the wizard's "More settings" screen, in the order of `OWN_ROWS`. */
export const listedKeys = (): string[] => KEY_ROWS.flatMap(([key, { label }]) => (label ? key : []));
