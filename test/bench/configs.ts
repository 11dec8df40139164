const server = (name) => `
# ${name}, for looking things up
[mcp_servers.${name}]
command = "npx"
args = ["-y", "@example/${name}-mcp@latest"]
startup_timeout_sec = 30

[mcp_servers.${name}.env]
LOG_LEVEL = "warn"
DATA_DIR = "/var/lib/${name}"
`;

/** About 5 KB with 30 trust entries. */
const SETTINGS = `# My Codex settings
model = "gpt-6.2-sol"            # daily driver
model_reasoning_effort = "high"
approval_policy = "on-request"
sandbox_mode = "workspace-write" # writes in the project only
project_doc_fallback_filenames = ["CLAUDE.md"]
preferred_auth_method = "chatgpt"

[features]
memories = true
js_repl = false

[tui]
status_line = [
  "model-with-reasoning",
  "git-branch", # handy in worktrees
]

[[hooks.PreToolUse]]
matcher = "^Bash$"
hooks = [{ type = "command", command = "true", timeout = 10 }]
${['docs', 'browser', 'issues', 'memory', 'search', 'design'].map(server).join('')}`;

/** Half of the entries name folders that are gone, as in a config that has been in use for a while. */
export function configWith(world, entries) {
  const names = Array.from({ length: entries }, (_, index) => `src/project-${index}`);
  for (const name of names.filter((_, index) => index % 2)) world.write(`${name}/.git/HEAD`, '');
  return [SETTINGS, ...names.map((name) => world.trustEntry(name))].join('\n');
}

/** What a first start of Codex leaves. */
export const writtenByCodex = (world) => `${world.trustEntry()}\n[tui.model_availability_nux]\n"gpt-6.2-sol" = 1\n`;

/** Its repair moves 2,500 lines from one file to another. */
export const LONG_DIFF = `profile = "big"\n\n[profiles.big]\nmodel = "gpt-6-sol"\n\n[profiles.other.shell_environment_policy.set]\n${Array.from({ length: 2500 }, (_, index) => `NAME_${index} = "value ${index}"\n`).join('')}`;

export const TEAM_FILE = 'web_search = "disabled" # policy\n\n[analytics]\nenabled = false\n';

/** Nine in ten are as "don't ask again" writes them, and the rest as a person would. */
export function rulesWith(count) {
  const rule = (index) =>
    index % 10
      ? `prefix_rule(pattern=["tool-${index}", "run"], decision="allow")\n`
      : `prefix_rule(\n    pattern = ["tool-${index}", ["push", "drop"]],\n    decision = "prompt",\n)\n`;
  return Array.from({ length: count }, (_, index) => rule(index)).join('');
}
