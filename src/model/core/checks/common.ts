import { UNIX_SOCKETS } from '../keys/access.ts';
import { ENV_VARS } from '../keys/mcp.ts';
import { MODEL_CONTEXT_WINDOW, SERVICE_TIER } from '../keys/models.ts';
import { defineCheck } from './check.ts';

// Kinds of finding that several modules share. A module such as `mcp` or `hooks` supplies its own `find` function.

export const UNREADABLE = defineCheck('unreadable', ['fatal', 'ignored'], {
  codexDoes:
    'Stops at a file that is not UTF-8 or cannot be read, and at `rules` as a plain file. Skips a `hooks.json` that is not JSON',
  fixDoes: 'In `hooks.json`, removes a byte order mark and stray commas, and offers to remove comments',
});

export const BAD_VALUE = defineCheck('bad-value', 'fatal', {
  codexDoes: 'Stops at a wrong word or type',
  fixDoes:
    'Writes what was meant: `"keyring"` for `"keychain"`, a list for a command line, tables for `[[hooks]]` and `[[agents]]`. Otherwise it writes the strictest value, or comments the line out',
});

export const MISSING_KEY = defineCheck('missing-key', 'fatal', {
  codexDoes: 'Stops at a table that lacks a required key',
  fixDoes: "Adds approval switches, a hook's type, a provider's name",
});

export const RENAMED_KEY = defineCheck('renamed-key', 'ignored', {
  codexDoes:
    "Ignores the keys of guides and other tools, such as `[env]`, `[telemetry]`, `[mcp.servers]`, a provider's `api_key` and `tools.web_search`",
  fixDoes:
    'Moves the value to the real key. In `[env]`, it asks about a secret and comments out a value with a `$VARIABLE`',
});

export const UNKNOWN_KEY = defineCheck('unknown-key', ['ignored', 'fatal', 'unprotected'], {
  codexDoes: 'Ignores it; some tables stop Codex, and a misspelt deny table protects nothing',
  fixDoes:
    'Renames a near miss. Otherwise comments it out, once the installed Codex confirms that it does not know the key',
});

export const UNEXPANDED_VARIABLE = defineCheck('unexpanded-variable', ['ignored', 'fatal'], {
  codexDoes: 'Passes `$NAME` on as it stands, and `~` too in the path of a program. An error for a `required` server',
  fixDoes: `Writes the home folder out, or offers \`${ENV_VARS}\``,
});

export const IDLE_SETTING = defineCheck('idle-setting', ['ignored', 'advice'], {
  codexDoes: `Caps \`${MODEL_CONTEXT_WINDOW}\`, and leaves an unknown \`${SERVICE_TIER}\` out. On Linux, opens no socket that \`${UNIX_SOCKETS}\` lists`,
  fixDoes: 'Corrects a misspelt tier',
});

export const HALF_MEASURE = defineCheck('half-measure', 'advice', {
  stage: 'doctor',
  codexDoes: 'Does less than guides say, as with `"**/*.env"` or no history',
});

export const SKIPPED_PROJECT = defineCheck('skipped-project', ['ignored', 'advice'], {
  stage: 'doctor',
  codexDoes: 'Skips the file of a project that is not trusted',
});

export const RULED_OUT = defineCheck('ruled-out', 'ignored', {
  codexDoes: 'Ignores a setting, server or hook that the policy does not allow',
});
