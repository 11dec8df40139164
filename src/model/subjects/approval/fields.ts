import { each, type Field, type FieldTable, under } from '../field.ts';
import { GRANULAR_SWITCHES, granularPolicy } from './policy.ts';

/** Who answers for an app or a tool. */
export const REVIEWER: Field = { stricter: ['user'] };
/** When a tool of an app or a server asks first. */
export const TOOL_APPROVAL: Field = { stricter: ['prompt', 'writes', 'auto', 'approve'] };

export const APPROVAL_FIELDS: FieldTable = {
  approval_policy: {
    combined: true,
    unset: 'on-request',
    aliases: ['approval_mode', 'ask_for_approval'],
    taught: { granular: granularPolicy(GRANULAR_SWITCHES.map(({ key }) => key)) },
  },
  approvals_reviewer: { combined: true, unset: 'user' },
  ...each(
    GRANULAR_SWITCHES.map(({ key }) => `approval_policy.granular.${key}`),
    { combined: true },
  ),
  ...under('auto_review', {
    ...each(['policy', 'experimental_conversation_history_prompt'], { instructs: true }),
    circuit_break_action: { stricter: ['strict', 'default'], unset: 'default' },
  }),
};
