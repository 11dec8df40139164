import type { Descriptions } from '../field.ts';

export const HOOK_DESCRIPTIONS: Descriptions = {
  hooks: 'Commands that run at set points, such as before each tool call.',
  'hooks.state': 'Which hooks you have trusted or switched off.',
  notify: 'A program to run when a turn ends. It gets the event as JSON in its last argument.',
};

/** When each event comes, with those that people use most first. */
export const EVENT_DESCRIPTIONS: Descriptions = {
  PreToolUse: 'before a command or another tool runs; can block it',
  PostToolUse: 'after a command or another tool has run',
  Stop: 'when Codex has finished its turn',
  UserPromptSubmit: 'when you send a prompt',
  PermissionRequest: 'when Codex is about to ask for approval',
  SessionStart: 'when a session starts or is resumed',
  SessionEnd: 'when a session ends',
  Interrupt: 'when you interrupt a turn',
  PreCompact: 'before the conversation is summed up to make room',
  PostCompact: 'after the conversation was summed up',
  SubagentStart: 'when a subagent starts',
  SubagentStop: 'when a subagent has finished its turn',
  PreModelRequest: 'before each request to the model',
  PostModelRequest: 'after each request to the model, even a failed one',
};
