import type { KeyPath } from '../../toml/values.ts';
import { ACCESS_FIELDS } from './access/fields.ts';
import { AGENT_FIELDS } from './agents/fields.ts';
import { APPROVAL_FIELDS } from './approval/fields.ts';
import { APP_FIELDS } from './apps/fields.ts';
import { DISPLAY_FIELDS } from './display/fields.ts';
import { ENVIRONMENT_FIELDS } from './environment/fields.ts';
import { FEATURE_FIELDS } from './features/fields.ts';
import { type Field, type FieldTable, tableOf } from './field.ts';
import { HOOK_FIELDS } from './hooks/fields.ts';
import { INSTRUCTION_FIELDS } from './instructions/fields.ts';
import { MCP_FIELDS } from './mcp/fields.ts';
import { MODEL_FIELDS } from './models/fields.ts';
import { PRIVACY_FIELDS } from './privacy/fields.ts';
import { PROFILE_FIELDS } from './profiles/fields.ts';
import { PROVIDER_FIELDS } from './providers/fields.ts';
import { TRUST_FIELDS } from './trust/fields.ts';

export const FIELDS: FieldTable = Object.assign(
  tableOf([]),
  ACCESS_FIELDS,
  AGENT_FIELDS,
  APPROVAL_FIELDS,
  APP_FIELDS,
  DISPLAY_FIELDS,
  ENVIRONMENT_FIELDS,
  FEATURE_FIELDS,
  HOOK_FIELDS,
  INSTRUCTION_FIELDS,
  MCP_FIELDS,
  MODEL_FIELDS,
  PRIVACY_FIELDS,
  PROFILE_FIELDS,
  PROVIDER_FIELDS,
  TRUST_FIELDS,
);

const NO_FACTS: { own: Field; shared: Field } = { own: {}, shared: {} };

interface FieldBranch {
  row?: Field;
  /** The row with what it inherits, and the part of that which holds below it. Worked out at first use. */
  facts?: typeof NO_FACTS;
  below: Map<string, FieldBranch>;
}

function treeOf(table: FieldTable): FieldBranch {
  const root: FieldBranch = { below: new Map() };
  for (const [key, row] of Object.entries(table)) {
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

let tree: FieldBranch | undefined;

const sharedFacts = ({ harmless, stricter, unset, combined, aliases, topAliases, taught, ...shared }: Field): Field =>
  shared;

/** What the tables say of the key at `path`. Empty for a key that they do not know, which is thus not harmless. */
export function fieldAt(path: KeyPath): Field {
  tree ??= treeOf(FIELDS);
  let branch: FieldBranch | undefined = tree;
  let facts = NO_FACTS;
  for (const step of path) {
    if (typeof step === 'number') continue;
    branch = branch.below.get(step) ?? branch.below.get('*');
    if (!branch) return facts.shared;
    if (!branch.facts) {
      const own = { ...facts.shared, ...branch.row };
      branch.facts = { own, shared: sharedFacts(own) };
    }
    facts = branch.facts;
  }
  return facts.own;
}

/** The key that `path` is another name for. */
export function realKey(path: KeyPath): KeyPath | undefined {
  const [parent, name] = [path.slice(0, -1), String(path.at(-1))];
  for (const [key, { aliases, topAliases }] of Object.entries(FIELDS)) {
    if (parent.length === 0 && topAliases?.includes(name)) return key.split('.');
    const steps = aliases?.includes(name) ? key.split('.') : [];
    const isBeside =
      steps.length === path.length && parent.every((step, index) => ['*', step].includes(steps[index] ?? ''));
    if (isBeside) return [...parent, ...steps.slice(-1)];
  }
  return undefined;
}

/** The keys that Codex drops from a project's file. */
export function barredKeys(): string[][] {
  return Object.keys(FIELDS).flatMap((key) => (FIELDS[key]?.barred ? [key.split('.')] : []));
}
