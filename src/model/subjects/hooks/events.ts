/** How Codex treats the hooks of one event. */
interface HookEvent {
  /** It has nothing to match, so a matcher is dropped. */
  ignoresMatcher?: true;
  /** Its hooks can add to what the model reads. */
  addsContext?: true;
  /** Codex is on its way out, and gives a hook little time. */
  isHurried?: true;
}

const EVENTS: ReadonlyMap<string, HookEvent> = new Map([
  ['Interrupt', { ignoresMatcher: true, isHurried: true }],
  ['PostModelRequest', { ignoresMatcher: true }],
  ['PostToolUse', { addsContext: true }],
  ['PreModelRequest', { ignoresMatcher: true }],
  ['PreToolUse', { addsContext: true }],
  ['SessionEnd', { isHurried: true }],
  ['SessionStart', { addsContext: true }],
  ['Stop', { ignoresMatcher: true }],
  ['SubagentStart', { addsContext: true }],
  ['UserPromptSubmit', { ignoresMatcher: true, addsContext: true }],
]);

export const eventNamed = (name: string): HookEvent => EVENTS.get(name) ?? {};

/** The seconds that Codex gives a hook which asks for `asked`. */
export function timeoutOf(event: string, asked: number | undefined): number {
  const [usual, most] = eventNamed(event).isHurried ? [1, 3] : [600, Infinity];
  return Math.max(1, Math.min(asked ?? usual, most));
}
