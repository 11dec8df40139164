import type { KeyPath } from '../../toml/values.ts';
import { ACCESS_DESCRIPTIONS } from './access/descriptions.ts';
import { APPROVAL_DESCRIPTIONS } from './approval/descriptions.ts';
import { APP_DESCRIPTIONS } from './apps/descriptions.ts';
import { DISPLAY_DESCRIPTIONS } from './display/descriptions.ts';
import { ENVIRONMENT_DESCRIPTIONS } from './environment/descriptions.ts';
import { FEATURE_DESCRIPTIONS } from './features/descriptions.ts';
import { HOOK_DESCRIPTIONS } from './hooks/descriptions.ts';
import { INSTRUCTION_DESCRIPTIONS } from './instructions/descriptions.ts';
import { MCP_DESCRIPTIONS } from './mcp/descriptions.ts';
import { MODEL_DESCRIPTIONS } from './models/descriptions.ts';
import { PRIVACY_DESCRIPTIONS } from './privacy/descriptions.ts';
import { PROVIDER_DESCRIPTIONS } from './providers/descriptions.ts';
import { TRUST_DESCRIPTIONS } from './trust/descriptions.ts';

/** Kept apart from the field tables, which every command loads. */
export const DESCRIPTIONS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    ...MODEL_DESCRIPTIONS,
    ...PROVIDER_DESCRIPTIONS,
    ...APPROVAL_DESCRIPTIONS,
    ...ACCESS_DESCRIPTIONS,
    ...MCP_DESCRIPTIONS,
    ...APP_DESCRIPTIONS,
    ...TRUST_DESCRIPTIONS,
    ...DISPLAY_DESCRIPTIONS,
    ...HOOK_DESCRIPTIONS,
    ...ENVIRONMENT_DESCRIPTIONS,
    ...INSTRUCTION_DESCRIPTIONS,
    ...PRIVACY_DESCRIPTIONS,
    ...FEATURE_DESCRIPTIONS,
  }),
);

/** What a key does, in a line. Only the keys that public configs use most have one. */
export function describeKey(path: KeyPath): string | undefined {
  return (
    DESCRIPTIONS.get(path.join('.')) ??
    DESCRIPTIONS.get(path.map((step, depth) => (depth === 1 ? '*' : step)).join('.'))
  );
}
