import { HARMLESS, labelled, OFF_BY_DEFAULT, ON_BY_DEFAULT } from './common.ts';
import { each, keyTable, under, unlisted } from './row.ts';

export const SHELL_ENVIRONMENT_POLICY = 'shell_environment_policy';
export const ALLOW_LOGIN_SHELL = 'allow_login_shell';
export const IGNORE_DEFAULT_EXCLUDES = 'ignore_default_excludes';
export const INCLUDE_ONLY = 'include_only';

export const VARIABLES_TABLE = [SHELL_ENVIRONMENT_POLICY, 'set'];
export const EXCLUDE_LIST = [SHELL_ENVIRONMENT_POLICY, 'exclude'];
export const PASSES_SECRETS = [SHELL_ENVIRONMENT_POLICY, IGNORE_DEFAULT_EXCLUDES];
export const FILTERS_TABLE = [SHELL_ENVIRONMENT_POLICY, 'filters'];

export const ENVIRONMENT_ROWS = keyTable({
  [SHELL_ENVIRONMENT_POLICY]: { description: 'Which environment variables commands get.' },
  ...under(SHELL_ENVIRONMENT_POLICY, {
    [IGNORE_DEFAULT_EXCLUDES]: {
      combined: true,
      label: 'Tokens and keys',
      description: 'Environment variables with KEY, SECRET or TOKEN in their name.',
      unsetLabel: 'passed to commands',
      options: [
        { value: false, label: 'Kept from commands' },
        { value: true, label: 'Passed to commands' },
      ],
    },
    inherit: {
      combined: true,
      valueAliases: { inherit: 'all', clean: 'none', custom: 'none', minimal: 'core' },
      label: 'Inherited variables',
      description: 'Which of your environment variables commands start with.',
      unsetLabel: 'all',
      options: labelled({ all: 'All', core: 'The core ones, such as HOME and PATH', none: 'None' }),
    },
    exclude: {
      combined: true,
      listsNames: true,
      label: 'Excluded variables',
      description: 'Names or patterns, such as AWS_*. Case does not matter.',
      unsetLabel: 'none',
    },
    [INCLUDE_ONLY]: { combined: true, listsNames: true },
    'filters.*': { combined: true },
    set: {
      runs: true,
      secret: 'variable',
      topAliases: ['env'],
      description: 'Environment variables that every command gets.',
    },
    experimental_use_profile: OFF_BY_DEFAULT,
  }),
  [ALLOW_LOGIN_SHELL]: ON_BY_DEFAULT,
  background_terminal_max_timeout: HARMLESS,
  ...each({ runs: true }, ['js_repl_node_path', 'js_repl_node_module_dirs']),
  ...unlisted({ zsh_path: { runs: true, lastRelease: '0.134.0' } }),
});
