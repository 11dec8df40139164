import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { FINDINGS_PAGE, withFindingsTable } from '../../../scripts/findings-table.ts';
import { SNAPSHOT_CATALOG } from '../../../src/model/core/catalog.ts';
import { ALL_CHECKS, runChecks } from '../../../src/model/engine/checks.ts';
import { DEEP_ENV_PATTERNS } from '../../../src/model/subjects/access/ticks/env-files.ts';
import { hostHolding, hostWith, setupOf, TRUSTED, USER } from './support.ts';

const find = (texts, checks = ALL_CHECKS, host = hostHolding(texts.files)) =>
  runChecks(setupOf(texts), SNAPSHOT_CATALOG, host, checks);
const checksFor = (ids) => ALL_CHECKS.filter(({ id }) => ids.split(' ').includes(id));
const brief = ({ id, impact, line }) => [id, impact, line ?? []].flat().join(' ');

const selecting = (rest) => `default_permissions = "a"\n[permissions.a]\nextends = ":workspace"\n${rest}`;
const rule = (line) => selecting(`[permissions.a.filesystem]\n${line}`);
const GUARDED = rule('"~/.ssh" = "deny"');
const CACHES = '[shell_environment_policy.set]\nZDOTDIR = "/home/me/.codex/sandbox-caches"';
const HIDDEN_HOME = 'default_permissions = "a"\n[permissions.a.filesystem]\n":minimal" = "read"\n';
const NETWORK_ON = 'sandbox_workspace_write.network_access = true\n';
const SERVER = '[mcp_servers.a]\ncommand = "x"\n';
const server = (lines) => `[mcp_servers.a]\n${lines}`;
const provider = (lines) => `model_provider = "a"\n[model_providers.a]\n${lines}`;
const TOKEN = 'ghp_a1B2c3D4e5F6g7H8i9J0';
const hook = (event, command) => `[[hooks.${event}]]\nhooks = [{ type = "command", command = "${command}" }]`;

/** The ids of the checks to run, and their cases: a config, then each finding as "id impact line". */
const CASES = [
  [
    'syntax',
    [
      ['a = [', 'syntax fatal 1'],
      [{ project: 'a = [' }, 'syntax ignored 1'],
    ],
  ],
  [
    'legacy-profile default-profile',
    [
      ['profile = "a"\nprofiles.a.model = "m"', 'legacy-profile fatal 2', 'default-profile fatal 1'],
      [{ overlays: { a: '[profiles.b]' } }, 'legacy-profile ignored 1'],
      ['[profiles]'],
    ],
  ],
  [
    'retired-approval',
    [
      ['approval_policy = "untrusted"', 'retired-approval fatal 1'],
      ['approval_policy = "on-failure"', 'retired-approval ignored 1'],
    ],
  ],
  [
    'bad-value',
    [
      ['history = { persistence = "no-save" }\nnotify = "x"', 'bad-value fatal 1', 'bad-value fatal 2'],
      ['[projects."/a"]\ntrust_level = "yes"', 'bad-value fatal 2'],
      [{ user: TRUSTED, project: 'notify = 1' }],
    ],
  ],
  [
    'missing-key',
    [
      ['approval_policy = { granular = { rules = true } }', 'missing-key fatal 1'],
      ['[[hooks.Stop]]\nhooks = [{ type = "command" }]', 'missing-key fatal 2'],
      [
        {
          user: 'approval_policy.granular = { rules = true, sandbox_approval = true, mcp_elicitations = true }',
          overlays: { a: 'approval_policy.granular.rules = false' },
        },
      ],
    ],
  ],
  [
    'unknown-key',
    [
      [
        'modle = "a"\n[features]\nzz = true\nyy = "a"',
        'unknown-key ignored 1',
        'unknown-key ignored 3',
        'unknown-key fatal 4',
      ],
      ['[permissions.a.filesytem]\n"/a" = "deny"', 'unknown-key unprotected 1'],
      ['[desktop]\nanything = 1'],
    ],
  ],
  [
    'misplaced-key',
    [
      ['[features]\nmodel = "a"\nweb_search = "live"', 'misplaced-key fatal 2', 'misplaced-key fatal 3'],
      ['[tui]\nmodel = "a"\n[mcp_servers.a.env]\nmodel = "a"', 'misplaced-key ignored 2', 'misplaced-key ignored 4'],
      ['[telemetry]\nmodel = "a"', 'misplaced-key ignored 2'],
      ['[agents.a]\nmodel = "a"\n[mcp_servers.a]\nenv = { model = "a" }\n[tui]\ndisable_paste_burst = true'],
    ],
  ],
  [
    'renamed-key',
    [[`sandbox = "read-only"\n${SERVER}disabled = true`, 'renamed-key ignored 1', 'renamed-key ignored 4']],
  ],
  [
    'reserved-provider missing-key chat-wire-api undefined-provider',
    [
      ['[model_providers.ollama]\nname = "O"\nwire_api = "chat"', 'reserved-provider fatal 1', 'chat-wire-api fatal 3'],
      ['model_provider = "azure"\n[model_providers.b]', 'missing-key fatal 2', 'undefined-provider fatal 1'],
      [
        {
          user: '[model_providers.b]\nname = "B"',
          overlays: { a: 'model_provider = "b"', c: 'model_provider = "gcp"' },
        },
      ],
    ],
  ],
  [
    'mcp-transport',
    [
      [`${SERVER}url = "u"\n[mcp_servers.b]`, 'mcp-transport fatal 1', 'mcp-transport fatal 4'],
      ['[mcp_servers.a]\nurl = "u"\nargs = []', 'mcp-transport fatal 3'],
      [{ user: SERVER, overlays: { a: '[mcp_servers.a]\nenabled = false' } }],
    ],
  ],
  ['mixed-filters', [['[shell_environment_policy]\nfilters = {}\nexclude = ["A"]', 'mixed-filters fatal 3']]],
  [
    'unselected-permissions unresolved-permissions reserved-permissions',
    [
      ['[permissions.a]', 'unselected-permissions fatal 1'],
      ['default_permissions = "workspace"', 'unresolved-permissions fatal 1'],
      [
        'default_permissions = "a"\npermissions.a.extends = "b"\npermissions.b.extends = "a"',
        'unresolved-permissions fatal 3',
      ],
      ['sandbox_mode = "read-only"\n[permissions.":a"]', 'reserved-permissions fatal 2'],
      ['sandbox_mode = "read-only"\n[permissions.a]\nextends = "nothing"'],
    ],
  ],
  [
    'permission-rule',
    [
      ...[
        '"/a/*.b" = "write"',
        '"a" = "deny"',
        '":workspace_roots" = { "../a" = "read" }',
        'glob_scan_max_depth = 0',
      ].map((line) => [rule(line), 'permission-rule fatal 5']),
      [rule('":home" = "deny"'), 'permission-rule unprotected 5'],
      [rule('"/a/**" = "write"\n":workspace_roots" = { "." = "write", "**/*.pem" = "deny" }')],
    ],
  ],
  [
    'missing-file',
    [['model_catalog_json = "m.json"', 'missing-file fatal 1'], ['model_instructions_file = "/usr/bin/sh"']],
  ],
  [
    'two-systems',
    [
      ['sandbox_mode = "read-only"\ndefault_permissions = ":workspace"', 'two-systems unprotected 1'],
      ['sandbox_mode = "workspace-write"\ndefault_permissions = ":read-only"', 'two-systems ignored 1'],
      ['default_permissions = ":workspace"\n[sandbox_workspace_write]', 'two-systems ignored 2'],
      [
        {
          user: 'default_permissions = ":workspace"\n[sandbox_workspace_write]',
          overlays: { a: 'sandbox_mode = "workspace-write"' },
        },
      ],
    ],
  ],
  [
    'dropped-denials',
    [
      [{ user: GUARDED, overlays: { a: 'sandbox_mode = "read-only"' } }, 'dropped-denials unprotected 1'],
      [{ user: GUARDED, overlays: { a: 'sandbox_mode = "danger-full-access"' } }, 'dropped-denials advice 1'],
      [{ user: GUARDED, overlays: { a: 'default_permissions = "b"\npermissions.b.extends = "a"' } }],
    ],
  ],
  [
    'unenforced-domains',
    [
      [selecting('network = { enabled = true, domains = { "a.test" = "allow" } }'), 'unenforced-domains unprotected 4'],
      [selecting('network = { enabled = true, domains = { "a.test" = "allow" } }\n[features]\nnetwork_proxy = true')],
    ],
  ],
  [
    'deprecated-feature removed-feature',
    [
      [
        '[features]\ncodex_hooks = false\nundo = true\napps = true',
        'deprecated-feature ignored 2',
        'removed-feature advice 3',
      ],
    ],
  ],
  [
    'unknown-model older-model unknown-effort',
    [
      ['model = "gpt-5"\nmodel_reasoning_effort = "hihg"', 'unknown-model ignored 1', 'unknown-effort ignored 2'],
      ['model = "gpt6"', 'unknown-model ignored 1'],
      ['model = "gpt-9"\nmodel_reasoning_effort = "colossal"', 'unknown-model advice 1', 'unknown-effort advice 2'],
      ['model = "gpt-5.5"\nmodel_reasoning_effort = "max"', 'older-model advice 1', 'unknown-effort ignored 2'],
      ['model = "gpt-5"\nmodel_provider = "ollama"'],
    ],
  ],
  [
    'escaped-path',
    [[String.raw`notify = ["C:\tools\node.exe"]`, 'escaped-path ignored 1'], [String.raw`instructions = "a\nb"`]],
  ],
  [
    'variable-name unexpanded-variable',
    [
      [
        `${SERVER}env = { A = "\${B}" }\nargs = ["$KEY"]`,
        'unexpanded-variable ignored 3',
        'unexpanded-variable ignored 4',
      ],
      ['[mcp_servers.a]\ncommand = "bash"\nargs = ["-c", "run $KEY"]\nenv = { PASSWORD = "a#$BC1" }'],
      [`[model_providers.a]\nname = "A"\nenv_key = "a${'3f'.repeat(15)}0"`, 'variable-name ignored 3'],
      [`${SERVER}env_vars = ["AZURE_GPT4O_KEY", "b${'3f'.repeat(15)}0"]`, 'variable-name ignored 3'],
    ],
  ],
  [
    'literal-secret',
    [
      [{ user: TRUSTED, project: `${SERVER}env.TOKEN = "${TOKEN}"` }, 'literal-secret ignored 3'],
      [{ project: `${SERVER}env.TOKEN = "your-token-here"\nhttp_headers.Region = "us-east-1-zone-2"` }],
      [`${SERVER}env.TOKEN = "${TOKEN}"`],
    ],
  ],
  ['barred-key', [[{ project: 'notify = []\n[projects.a]' }, 'barred-key ignored 1', 'barred-key ignored 2']]],
  [
    'hook-event',
    [
      [hook('OnSave', 'sh'), 'hook-event ignored 1'],
      [`${hook('PreToolUse', 'sh')}\nmatcher = "^(?!Read)"`, 'skipped-hook ignored 3'],
      [`${hook('Stop', 'sh')}\nmatcher = "^(?!Read)"`],
      ['hooks.Stop = [{ hooks = [{ type = "prompt" }] }]', 'skipped-hook ignored 1'],
      [{ hooks: '{\n"$schema": "a",\n"hooks": {} }' }, 'dropped-hooks ignored 2'],
      [
        { hooks: '{ "hooks": { "Stop": [\n{ "hooks": [] },\n{ "hooks": [\n{ "command": "a" }] }] } }' },
        'dropped-hooks ignored 4',
      ],
    ],
  ],
  [
    'unexpanded-variable',
    [
      ['notify = ["bash", "$HOME/done.sh"]', 'unexpanded-variable ignored 1'],
      ['notify = ["bash", "-c", "$HOME/done.sh"]'],
    ],
  ],
  [
    'hooks-off untrusted-hook ruled-out',
    [
      [hook('Stop', 'sh'), 'untrusted-hook ignored 2'],
      [`features.hooks = false\n${hook('Stop', 'sh')}`, 'hooks-off ignored 1'],
      [{ user: hook('Stop', 'sh'), requirements: 'allow_managed_hooks_only = true' }, 'ruled-out ignored 2'],
      [`${hook('Stop', 'sh')}\n[hooks.state."${USER}:stop:0:0"]\nenabled = false`],
      [{ project: hook('Stop', 'sh') }],
    ],
  ],
  [
    'mcp-start',
    [
      [server('command = "npx -y notes"'), 'mcp-start ignored 2'],
      [server('command = "npx -y notes"\nrequired = true'), 'mcp-start fatal 2'],
      [server('command = "npx -y notes"\nenabled = false')],
      [server('command = "/opt/My App/run"'), 'missing-program ignored 2'],
      [server('url = "a.test/mcp"'), 'mcp-start ignored 2'],
      [server('url = "https://a.test/sse"\ntype = "sse"'), 'mcp-start ignored 3'],
      [server('command = "sh"\nargs = ["-c", "~/a"]')],
    ],
  ],
  [
    'mcp-start',
    [
      [SERVER, 'missing-program ignored 2'],
      [server('command = "sh"\nargs = ["/opt/a.sh"]'), 'missing-program ignored 3'],
      [server('command = "sh"\ncwd = "/opt/a"'), 'mcp-start ignored 3'],
      [server('url = "https://a.test"\nbearer_token_env_var = "UNSET"'), 'unset-variable ignored 3'],
      [`${SERVER}env.PATH = "/opt"`],
    ],
  ],
  [
    'renamed-key mcp-transport bad-value',
    [
      ['[mcp.servers.a]\ncommand = "x"', 'renamed-key ignored 1'],
      [server('serverUrl = "https://a.test"'), 'mcp-transport fatal 1'],
      [server('command = ["a", "b"]'), 'bad-value fatal 2'],
    ],
  ],
  [
    'mcp-approval',
    [
      [{ user: SERVER, overlays: { ci: 'approval_policy = "never"' } }, 'mcp-approval ignored 1'],
      [`approval_policy = "never"\n${SERVER}default_tools_approval_mode = "auto"`],
    ],
  ],
  [
    'unpinned-server',
    [
      ...['"-y", "@a/b"', '"b@latest"', '"b@^1"'].map((args) => [
        server(`command = "npx"\nargs = [${args}]`),
        'unpinned-server advice 3',
      ]),
      [server('command = "npx"\nargs = ["-y", "@a/b@1.2.3"]')],
      [server('command = "uvx"\nargs = ["--from", "b==1.2.3", "b"]')],
    ],
  ],
  ['renamed-key', [['model_providers.a.api_key = "$A_KEY"', 'renamed-key ignored 1']]],
  [
    'provider-address',
    [
      [provider('base_url = "https://a.test/v1/responses"'), 'provider-address unusable 3'],
      ['model_providers.a.base_url = "localhost:80"', 'provider-address ignored 1'],
      [provider('base_url = "https://a.test/v1/"')],
    ],
  ],
  [
    'unset-variable',
    [
      [provider('env_key = "UNSET"'), 'unset-variable ignored 3'],
      [provider('auth.command = "none"'), 'missing-program ignored 3'],
      [provider('env_key = "SET"\n[model_providers.b]\nenv_key = "UNSET"')],
      [{ user: provider('env_key = "SAVED"'), files: { '.codex/.env': 'SAVED=1' } }],
    ],
  ],
  ['renamed-key', [['tools.web_search = true', 'renamed-key ignored 1'], ['tools.web_search.context_size = "low"']]],
  [
    'idle-setting',
    [
      [
        'model = "gpt-5.5"\nmodel_context_window = 1000000\nservice_tier = "fsat"',
        'idle-setting ignored 2',
        'idle-setting ignored 3',
      ],
      ['model = "gpt-6-sol"\nmodel_context_window = 800000\nservice_tier = "priority"'],
    ],
  ],
  ['idle-setting', [[selecting('network.unix_sockets."/a" = "allow"'), 'idle-setting ignored 4']]],
  [
    'no-commands',
    [
      ['default_permissions = "a"\npermissions.a.filesystem.":workspace_roots" = "write"', 'no-commands unusable 2'],
      [GUARDED],
    ],
  ],
  [
    'no-path',
    [
      ['shell_environment_policy.include_only = ["HOME"]', 'no-path unusable 1'],
      ['shell_environment_policy.exclude = ["*path"]', 'no-path unusable 1'],
      ['shell_environment_policy.inherit = "none"', 'no-path advice 1'],
      ['shell_environment_policy.include_only = ["p?t*"]'],
    ],
  ],
  [
    'full-access writable-home',
    [
      [{ user: 'sandbox_mode = "danger-full-access"', overlays: { a: '' } }, 'full-access advice 1'],
      [rule('"~" = "write"'), 'writable-home advice 1'],
      [rule('"~/code" = "write"')],
    ],
  ],
  [
    'ignored-role',
    [
      ['[agents.a]\ndescription = "a"\nconfig_file = "a.toml"', 'ignored-role ignored 3'],
      [
        { user: 'agents.a.config_file = "a.toml"', files: { '.codex/a.toml': 'model = "a"' } },
        'ignored-role ignored 1',
      ],
      [{ user: 'agents.a.config_file = "a.toml"', files: { '.codex/a.toml': 'description = "a"' } }],
    ],
  ],
  [
    'ignored-role',
    [
      [
        { files: { '.codex/agents/a.toml': 'description = "a"\ntools = []' } },
        'ignored-role ignored',
        'ignored-role ignored 2',
      ],
    ],
  ],
  [
    'old-file',
    [
      [{ files: { '.codex/config.json': '{ "model": "o3" }' } }, 'old-file ignored'],
      [{ files: { '.codex/config.json': '{}' } }],
    ],
  ],
  [
    'bad-policy',
    [
      [
        { requirements: 'sandbox_mode = "read-only"\nallowed_sandbox_modes = []' },
        'unknown-key ignored 1',
        'bad-policy fatal 2',
      ],
      [
        { requirements: 'allowed_model_providers = ["openai"]', user: '\nmodel_provider = "ollama"' },
        'policy-conflict fatal 2',
      ],
    ],
  ],
  ['ruled-out', [[{ requirements: '[mcp_servers]', user: `${SERVER}args = []` }, 'ruled-out ignored 1']]],
  [
    'missing-program',
    [
      [
        `notify = ["/opt/none"]\n${hook('Stop', 'none --flag')}`,
        'missing-program ignored 1',
        'missing-program ignored 3',
      ],
      ['notify = ["/Users/me/bin/ding"]', 'missing-program advice 1'],
      [
        `${hook('Stop', 'sh $HOME/a')}\n${hook('Stop', '~/a -x')}`,
        'missing-program ignored 2',
        'missing-program ignored 4',
      ],
      [`notify = ["sh"]\n${hook('Stop', 'cd a && ./b')}\n${hook('Stop', 'sh $DIR/a')}\n${hook('Stop', 'sh -c /a')}`],
    ],
  ],
  [
    'trust-conflict',
    [
      [
        {
          platform: 'wsl',
          user: 'projects."/mnt/c/A".trust_level = "trusted"\nprojects."/mnt/c/a".trust_level = "untrusted"',
        },
        'trust-conflict ignored 2',
      ],
    ],
  ],
  [
    'trust-key trust-parent trust-gone',
    [
      ...['~/app', '/home/me/app/', '/home/me/*'].map((key) => [
        `projects."${key}".trust_level = "trusted"`,
        'trust-key ignored 1',
      ]),
      ['projects."/home/me".trust_level = "trusted"', 'trust-parent ignored 1'],
      ['[projects."/home/me/a"]\n[projects."/home/me/b"]', 'trust-gone advice 1'],
      [`${TRUSTED}[projects."/Users/me/a"]\n[projects.'C:\\a']`],
    ],
  ],
  [
    'skipped-project project-widens',
    [
      [{ project: 'model = "a"' }, 'skipped-project ignored'],
      [{ user: TRUSTED, project: 'approval_policy = "never"' }, 'project-widens advice'],
      [{ user: TRUSTED, project: 'model = "a"' }],
    ],
  ],
  [
    'old-project-edit',
    [
      [
        rule(DEEP_ENV_PATTERNS.map((pattern) => `":workspace_roots"."${pattern}" = "deny"`).join('\n')),
        'old-project-edit ignored 2',
      ],
      [GUARDED],
    ],
  ],
  ['unworkable-denial', [[GUARDED]]],
  ['unread-config', [[GUARDED]]],
  [
    'windows-sandbox',
    [
      [{ platform: 'win32', user: 'sandbox_mode = "workspace-write"' }, 'windows-sandbox ignored'],
      [{ platform: 'win32', user: 'sandbox_mode = "workspace-write"\nwindows.sandbox = "unelevated"' }],
      [{ platform: 'win32', user: 'sandbox_mode = "read-only"' }],
      ['sandbox_mode = "workspace-write"'],
    ],
  ],
  [
    'locked-folders',
    [
      [{ platform: 'darwin', user: rule('":workspace_roots"."**/*.pem" = "deny"') }, 'locked-folders ignored 1'],
      [{ platform: 'darwin', user: rule('":workspace_roots"."certs/*.pem" = "deny"') }],
      [rule('":workspace_roots"."**/*.pem" = "deny"')],
    ],
  ],
  ['unwritable-folder', [['log_dir = "/proc/x"', 'unwritable-folder fatal 1'], ['sqlite_home = "~/x"']]],
  [
    'old-access',
    [
      [
        `${rule('"~/.cache/codex-sandbox" = "write"')}\n[shell_environment_policy.set]\nGOCACHE = "/home/me/.cache/codex-sandbox/go"`,
        'old-access ignored 5',
      ],
      [rule('"~/.cache/mine" = "write"')],
    ],
  ],
  [
    'missing-caches',
    [[CACHES, 'missing-caches ignored 2'], [{ user: CACHES, files: { '.codex/sandbox-caches/.zshenv': '' } }]],
  ],
  [
    'trusts-unasked',
    [['default_permissions = ":workspace"', 'trusts-unasked advice 1'], ['default_permissions = ":read-only"']],
  ],
  [
    'unreadable-server',
    [[HIDDEN_HOME, 'unreadable-server unusable 2'], [`${HIDDEN_HOME}"~/.codex/packages" = "read"`]],
  ],
  [
    'uncovering-rule',
    [
      [
        { user: HIDDEN_HOME, rules: 'prefix_rule(pattern=["cat"], decision="allow")\n' },
        'uncovering-rule unprotected 1',
      ],
      [{ user: HIDDEN_HOME, rules: 'prefix_rule(pattern=["pwd"], decision="allow")\n' }],
    ],
  ],
  [
    'machine-path',
    [
      [{ project: 'sandbox_workspace_write.writable_roots = ["/home/ann/data"]' }, 'machine-path ignored 1'],
      ['sandbox_workspace_write.writable_roots = ["/home/me/data"]'],
    ],
  ],
  [
    'proxy-switched-off',
    [
      [
        `${NETWORK_ON}shell_environment_policy.set.CODEX_SETUP_NETWORK = "localhost"`,
        'proxy-switched-off unprotected 1',
      ],
      [NETWORK_ON],
    ],
  ],
  [
    'open-sockets',
    [
      [
        `${NETWORK_ON}features.network_proxy = { enabled = true, dangerously_allow_all_unix_sockets = true }`,
        'open-sockets unprotected 2',
      ],
    ],
  ],
  [
    'host-with-port',
    [
      ['features.network_proxy.domains."127.0.0.1:5432" = "allow"', 'host-with-port unprotected 1'],
      ['permissions.a.network.domains."[::1]:80" = "allow"', 'host-with-port unprotected 1'],
      ['features.network_proxy.domains = { "::1" = "allow", "a.test" = "allow", "b.test:80" = "deny" }'],
    ],
  ],
  [
    'sandbox-crash',
    [
      ['features.use_legacy_landlock = true', 'sandbox-crash unusable 1'],
      ['sandbox_mode = "danger-full-access"\nfeatures.use_legacy_landlock = true'],
    ],
  ],
  [
    'idle-include',
    [['shell_environment_policy = { inherit = "core", include_only = ["A"] }', 'idle-include ignored 1']],
  ],
  ['unpassed-variable', [[server('command = "docker"\nargs = ["run", "-e", "KEY"]'), 'unpassed-variable ignored 3']]],
  ['relative-server', [[{ project: server('command = "./a"'), files: { 'app/a': '' } }, 'relative-server ignored 2']]],
  ['idle-hook', [[hook('Stop', '$CLAUDE_PROJECT_DIR/a'), 'idle-hook ignored 2']]],
  [
    'missing-marketplace',
    [['marketplaces.a = { source_type = "local", source = "/a" }', 'missing-marketplace ignored 1']],
  ],
  ['skill-stays-on', [['skills.config = [{ name = "a", path = "b", enabled = false }]', 'skill-stays-on ignored 1']]],
  ['skipped-skill', [[{ files: { '.codex/skills/a/SKILL.md': '\uFEFF---' } }, 'skipped-skill ignored']]],
  ['role-access', [[{ files: { '.codex/agents/a.toml': 'sandbox_mode = "read-only"' } }, 'role-access unprotected 1']]],
  ['no-api-key', [[provider('base_url = "https://a.test"'), 'no-api-key ignored 2']]],
  ['missing-home', [['']]],
  [
    'broken-rules',
    [[{ rules: 'prefix_rule(["a"], "x")\nprefix_rule(["b c"])' }, 'broken-rules fatal 1', 'dead-rule ignored 2']],
  ],
  ['profile-name', [[{ overlays: { 'a.b': '', c: '' } }, 'profile-name ignored']]],
  ['half-measure', [['history.persistence = "none"', 'half-measure advice 1']]],
  ['half-measure', [['shell_environment_policy.inherit = "all"', 'half-measure advice 1']]],
  [
    'half-measure',
    [[rule('glob_scan_max_depth = 8\n":workspace_roots" = { "**/*.env" = "deny" }'), 'half-measure advice 6']],
  ],
];

describe.each(CASES)('%s', (ids, cases) => {
  test.each(cases)('%j', (texts, ...expected) => expect(find(texts, checksFor(ids)).map(brief)).toEqual(expected));
});

test.each([
  ['', ['unworkable-denial']],
  ['windows.sandbox = "unelevated"\n', ['unworkable-denial']],
  ['windows.sandbox = "elevated"\n', []],
])('on Windows, a deny rule beside %j gives %j', (line, ids) => {
  const setup = setupOf(line + GUARDED);
  const onWindows = { ...setup, machine: { ...setup.machine, platform: 'win32' } };
  expect(
    runChecks(onWindows, SNAPSHOT_CATALOG, hostWith(), checksFor('unworkable-denial')).map(({ id }) => id),
  ).toEqual(ids);
});

test('every check has cases', () => {
  const tested = new Set(CASES.flatMap(([ids]) => checksFor(ids)));
  expect(ALL_CHECKS.filter((check) => check.find && !tested.has(check))).toEqual([]);
});

test('a key gets one finding, from the check that knows the cause', () => {
  expect(find('[features]\nmodel = "a"').map(brief)).toEqual(['misplaced-key fatal 2']);
});

test('a fatal fault says whom it stops', () => {
  const fault = 'file_opener = "code"';
  expect(
    find({ user: fault, overlays: { a: fault }, project: fault }, checksFor('bad-value')).map(({ message }) => message),
  ).toEqual([
    'Codex will not start: file_opener cannot be "code".',
    '`codex --profile a` will not start: file_opener cannot be "code".',
    'Once the project is trusted, Codex will not start: file_opener cannot be "code".',
  ]);
});

test('a secret in a git checkout is found, and no finding quotes it', () => {
  const findings = find(
    `${SERVER}bearer_token = "${TOKEN}"\nargs = "${TOKEN} a"\nenv.KEY = "${TOKEN}"`,
    ALL_CHECKS,
    hostWith('/home/me/.git/HEAD', '/usr/bin/x'),
  );
  expect(findings.map(({ id }) => id)).toEqual(['bad-value', 'mcp-transport', 'literal-secret']);
  expect(findings.map(({ message, remedy }) => message + remedy).join()).not.toContain(TOKEN);
});

test('docs/findings.md is up to date: if not, run `npm run findings`', () => {
  const page = readFileSync(FINDINGS_PAGE, 'utf8');
  expect(page).toBe(withFindingsTable(page));
});
