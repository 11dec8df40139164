import { newTable, type TomlTable } from '../../../toml/values.ts';
import { each, keyTable, under } from './row.ts';

export const APPROVAL_POLICY = 'approval_policy';
export const APPROVALS_REVIEWER = 'approvals_reviewer';
/** The `--approval` value for Codex's "Approve for me" mode. It sets `approval_policy` and `approvals_reviewer`. */
export const AUTO_REVIEW = 'auto-review';
export const SANDBOX_APPROVAL = 'sandbox_approval';

/** The switches of a granular `approval_policy`, one per kind of request. A config must set every `required` switch. */
export const GRANULAR_SWITCHES = [
  { key: SANDBOX_APPROVAL, phrase: 'commands that must leave the sandbox', required: true },
  { key: 'rules', phrase: 'commands that your rules mark "prompt"', required: true },
  { key: 'mcp_elicitations', phrase: 'questions from MCP servers', required: true },
  { key: 'skill_approval', phrase: 'scripts that come with skills', required: false },
  { key: 'request_permissions', phrase: 'requests for more permissions', required: false },
] as const;
export type GranularSwitch = (typeof GRANULAR_SWITCHES)[number];

const GRANULAR_KEYS = GRANULAR_SWITCHES.map(({ key }) => key);

export function granularPolicy(on: readonly string[]): TomlTable {
  const written = GRANULAR_SWITCHES.filter(({ key, required }) => required || on.includes(key));
  return newTable([['granular', newTable(written.map(({ key }) => [key, on.includes(key)]))]]);
}

/** What to do in place of each approval policy that Codex has retired. */
export const RETIRED_POLICIES: ReadonlyMap<unknown, string> = new Map([
  ['untrusted', 'Use "on-request" with read-only access, or mark the project with `codex-setup untrust`.'],
  ['on-failure', 'Use "on-request", which is what Codex now takes it to mean.'],
]);

export const APPROVAL_ROWS = keyTable({
  [APPROVAL_POLICY]: {
    combined: true,
    unset: 'on-request',
    inline: true,
    hidesUnknownKeys: true,
    retiredValues: RETIRED_POLICIES,
    aliases: ['approval_mode', 'ask_for_approval'],
    valueAliases: { granular: granularPolicy(GRANULAR_KEYS) },
    description: 'When Codex asks you before it runs a command.',
  },
  [APPROVALS_REVIEWER]: {
    combined: true,
    unset: 'user',
    description: 'Who answers requests for approval: you, or with "auto_review" a model in your place.',
  },
  // `doctor --fix` sets a missing granular switch to `true`, so that Codex asks the user about those requests.
  ...under(`${APPROVAL_POLICY}.granular`, each({ combined: true, ifMissing: true }, GRANULAR_KEYS)),
  ...under('auto_review', {
    ...each({ instructs: true }, ['policy', 'experimental_conversation_history_prompt']),
    circuit_break_action: { stricter: ['strict', 'default'], unset: 'default' },
  }),
});
