import type { Descriptions } from '../field.ts';

export const APPROVAL_DESCRIPTIONS: Descriptions = {
  approval_policy: 'When Codex asks you before it runs a command.',
  approvals_reviewer: 'Who answers requests for approval: you, or with "auto_review" a model in your place.',
};
