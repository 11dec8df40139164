import { FEATURES_KEY } from './features.ts';
import { each, keyTable, under } from './row.ts';

export const HOOKS_KEY = 'hooks';
export const NOTIFY_KEY = 'notify';
export const TRUSTED_HASH = 'trusted_hash';

/** The keys that hold a hook's command line. On Windows, `commandWindows` or `command_windows` overrides `command`. */
const COMMANDS = ['command', 'commandWindows', 'command_windows'] as const;
export const COMMAND_KEYS: string[] = [...COMMANDS];

/** The feature flags that enable hooks. Codex reads the older `codex_hooks` only if `hooks` is not set. */
export const HOOK_FLAGS = [
  [FEATURES_KEY, 'hooks'],
  [FEATURES_KEY, 'codex_hooks'],
] as const;

export const HOOK_ROWS = keyTable({
  [HOOKS_KEY]: {
    hidesUnknownKeys: true,
    description: 'Commands that run at set points, such as before each tool call.',
  },
  ...under(HOOKS_KEY, {
    // Codex runs the hooks of every config file, so a change is judged hook by hook and not key by key.
    '*': { runs: true, combined: true },
    ...under('*.hooks', each({ secret: 'command', vital: true }, COMMANDS)),
    '*.hooks.type': { ifMissing: 'command' },
    // Unlike the other keys of `[hooks]`, `state` is not an event. It records which hooks are trusted.
    state: {
      publicId: true,
      hasOwnScreen: true,
      state: 'which hooks are trusted here',
      description: 'Which hooks you have trusted or switched off.',
    },
    ...under('state.*', { [TRUSTED_HASH]: {} }),
  }),
  'features.hooks': { combined: true, description: 'Commands of yours at set points.' },
  'features.codex_hooks': { combined: true, instead: 'Use features.hooks.' },
  [NOTIFY_KEY]: {
    label: 'Notify command',
    runs: true,
    isCommandLine: true,
    stricter: [[]],
    unset: [],
    secret: 'arguments',
    barred: true,
    description: 'A program to run when a turn ends. It gets the event as JSON in its last argument.',
  },
});
