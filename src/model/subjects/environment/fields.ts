import { each, type FieldTable, HARMLESS, OFF_BY_DEFAULT, ON_BY_DEFAULT, under } from '../field.ts';

export const ENVIRONMENT = 'shell_environment_policy';
export const VARIABLES_TABLE = [ENVIRONMENT, 'set'];
export const FILTERS_TABLE = [ENVIRONMENT, 'filters'];

export const ENVIRONMENT_FIELDS: FieldTable = {
  ...under(ENVIRONMENT, {
    inherit: { combined: true, taught: { inherit: 'all', clean: 'none', custom: 'none', minimal: 'core' } },
    ...each(['ignore_default_excludes', 'exclude', 'include_only', 'filters.*'], { combined: true }),
    set: { runs: true, secret: 'variable', topAliases: ['env'] },
    experimental_use_profile: OFF_BY_DEFAULT,
  }),
  allow_login_shell: ON_BY_DEFAULT,
  background_terminal_max_timeout: HARMLESS,
  ...each(['js_repl_node_path', 'js_repl_node_module_dirs'], { runs: true }),
};
