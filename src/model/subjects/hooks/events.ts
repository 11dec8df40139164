import { HOOKS_KEY } from '../../core/keys/hooks.ts';
import { keysAt } from '../../core/schema.ts';
import { nearMiss } from '../../core/words.ts';

interface HookEvent {
  description?: string;
  /** The event has no tool name or cause to match, so Codex drops a matcher. */
  ignoresMatcher?: true;
  /** The output of the event's hooks can be added to the model's context. */
  addsContext?: true;
  /** The event fires while Codex is stopping, so its hooks get a few seconds at most. */
  isHurried?: true;
}

/** The hook form offers events in this order, which has the most used first. */
export const HOOK_EVENTS: ReadonlyMap<string, HookEvent> = new Map([
  ['PreToolUse', { description: 'before a command or another tool runs; can block it', addsContext: true }],
  ['PostToolUse', { description: 'after a command or another tool has run', addsContext: true }],
  ['Stop', { description: 'when Codex has finished its turn', ignoresMatcher: true }],
  ['UserPromptSubmit', { description: 'when you send a prompt', ignoresMatcher: true, addsContext: true }],
  ['PermissionRequest', { description: 'when Codex is about to ask for approval' }],
  ['SessionStart', { description: 'when a session starts or is resumed', addsContext: true }],
  ['SessionEnd', { description: 'when a session ends', isHurried: true }],
  ['Interrupt', { description: 'when you interrupt a turn', ignoresMatcher: true, isHurried: true }],
  ['PreCompact', { description: 'before the conversation is summed up to make room' }],
  ['PostCompact', { description: 'after the conversation was summed up' }],
  ['SubagentStart', { description: 'when a subagent starts', addsContext: true }],
  ['SubagentStop', { description: 'when a subagent has finished its turn' }],
  ['PreModelRequest', { description: 'before each request to the model', ignoresMatcher: true }],
  ['PostModelRequest', { description: 'after each request to the model, even a failed one', ignoresMatcher: true }],
]);

/** The keys under `[hooks]` are events, except for `state`, which records the hooks that are trusted. */
export const eventNames = (): string[] => keysAt([HOOKS_KEY]).filter((key) => key !== 'state');

export const eventMeantBy = (name: string): string | undefined => nearMiss(name, eventNames());

/** JSON has no comments, so people write a key such as "//" or "_comment". */
export const isCommentKey = (name: string): boolean => /^(\/\/|#|[_$]*(comment|note|doc)s?\d*$)/i.test(name);

export const eventNamed = (name: string): HookEvent => HOOK_EVENTS.get(name) ?? {};

/** The time limit in seconds that Codex gives a hook whose `timeout` is `asked`. */
export function timeoutOf(event: string, asked: number | undefined): number {
  const [usual, most] = eventNamed(event).isHurried ? [1, 3] : [600, Infinity];
  return Math.max(1, Math.min(asked ?? usual, most));
}

/** Whether a key under `hooks` is neither an event, nor `state`, nor a note. */
export const isMadeUpEvent = (name: string): boolean => !keysAt([HOOKS_KEY]).includes(name) && !isCommentKey(name);
