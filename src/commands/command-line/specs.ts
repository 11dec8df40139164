import type { HomeCommand } from '../../model/core/forms/answers.ts';
import { WEB_SEARCH } from '../../model/core/keys/features.ts';
import { PROJECT_DOC_FALLBACK_FILENAMES } from '../../model/core/keys/instructions.ts';
import { MODEL_REASONING_EFFORT } from '../../model/core/keys/models.ts';
import { tickIds } from '../../model/subjects/access/index.ts';
import type { Run } from '../shared/session.ts';

/** An argument or a flag of a command. */
export interface Parameter {
  /** The syntax, in the notation of the commander library: `<KEY>`, `[DIR...]`, `--profile <NAME>`. */
  usage: string;
  /** The help text. Use a function if the text needs slow code, so that the code runs only for help. */
  help: string | (() => string);
  /** The kind of word that shell completion offers. Needed only if `usage` does not make that clear. */
  completes?: 'key' | 'value' | 'profile' | 'template';
  repeats?: boolean;
  /** The names of the flags that cannot be combined with this flag. */
  excludes?: string[];
}

/** The top-level commands, under their headings in `--help`. */
export const HELP_GROUPS = {
  'Set up Codex:': ['init', 'fit'],
  'Choose what Codex may do:': ['trust', 'untrust', 'rules', 'approvals'],
  'Change your settings:': ['profile', 'get', 'set', 'unset', 'undo'],
  'See what applies, and fix it:': ['explain', 'doctor', 'prove', 'mcp', 'agents', 'models'],
  'Move or share a setup:': ['import', 'export', 'apply'],
  'Other commands:': ['completion'],
};

/** The description of a command, which the parser, `--help` and shell completion all read. */
export interface CommandSpec {
  name: string;
  summary: string;
  args?: Parameter[];
  flags?: Parameter[];
  examples: string[];
  /** The menu rows on the wizard's home screen that run this command. A row may pass extra `flags`. */
  home?: (Omit<HomeCommand, 'words' | 'summary'> & { flags?: string[] })[];
  /** Imports the command's code when it is run. A parent such as `profile` has only subcommands, and no `load`. */
  load?(): Promise<Run>;
}

export const helpOf = ({ help }: Parameter): string => (typeof help === 'string' ? help : help());

export const GLOBAL_FLAGS: Parameter[] = [
  { usage: '-C <DIR>', help: 'run as if started in this folder' },
  { usage: '--json', help: 'print the result as JSON' },
];

export const WRITE_FLAGS: Parameter[] = [
  { usage: '-y, --yes', help: 'agree to whatever would be asked' },
  { usage: '--dry-run', help: 'show the change and write nothing' },
];

/** A repeatable flag, such as `--deny`, that adds one item to a list in the sandbox's settings. */
function itemFlag(usage: string, item: string): Parameter {
  return { usage, help: `${item}; repeatable; "none" clears them`, repeats: true };
}

function tickFlag(flag: 'allow' | 'hide', does: string): Parameter {
  const help = () => `${does}: ${tickIds(flag).join(', ')}; "none" clears them`;
  return { usage: `--${flag} <LIST>`, help, repeats: true };
}

const SETTING_FLAGS: Parameter[] = [
  { usage: '--provider <NAME>', help: 'openai, ollama, lmstudio, openrouter, azure, bedrock, or a provider of yours' },
  { usage: '--model <NAME>', help: 'the model, or "default" to leave it to Codex' },
  { usage: '--effort <LEVEL>', help: 'the reasoning effort, such as low, high or xhigh' },
  {
    usage: '--approval <POLICY>',
    help: 'on-request, never, auto-review (a model answers in your place), or granular[:SWITCH,...]',
  },
  {
    usage: '--permissions <NAME>',
    help: 'default, workspace, project-edit, read-only, danger-full-access, or a permission profile of yours',
  },
  {
    usage: '--sandbox <MODE>',
    help: 'the older system: read-only, workspace-write or danger-full-access',
    excludes: ['permissions'],
  },
  tickFlag('allow', 'add to the access'),
  tickFlag('hide', 'keep from commands'),
  itemFlag('--host <NAME>', 'a host that commands may reach'),
  { usage: '--windows-sandbox <KIND>', help: 'on Windows: unelevated, elevated or mxc' },
  { usage: '--network', help: 'let commands reach the network' },
  { usage: '--no-network', help: 'keep commands off the network' },
  itemFlag('--writable <DIR>', 'one more folder that commands can write to'),
  itemFlag('--deny <PATTERN>', 'a path or pattern that commands cannot read'),
];

const profileFlag = (help: string): Parameter => ({ usage: '-p, --profile <NAME>', help, completes: 'profile' });
const WITH_PROFILE = profileFlag('as with `codex --profile NAME`');
const TIMEOUT = { usage: '--timeout <SECONDS>', help: 'stop each run of a command after this long; 600 by default' };
const FILE_FLAGS: Parameter[] = [
  profileFlag("use this profile's file, not your config.toml"),
  { usage: '--project', help: "use the project's .codex/config.toml", excludes: ['profile'] },
];

const KEY: Parameter = { usage: '<KEY>', help: 'a key, such as model or history.persistence', completes: 'key' };
const PROFILE: Parameter = { usage: '<NAME>', help: 'the profile', completes: 'profile' };
const FOLDERS: Parameter = { usage: '[DIR...]', help: 'folders; the current one when none is given' };

const EDITS_RULE = {
  args: [{ usage: '<WORDS...>', help: 'the words that a command starts with, after `--`' }],
  flags: [{ usage: '--project', help: "edit the project's rules, not yours" }, ...WRITE_FLAGS],
};

const SPECS: Record<string, Omit<CommandSpec, 'name'>> = {
  init: {
    summary: 'Run the wizard (the default command)',
    flags: [
      ...SETTING_FLAGS,
      { usage: '--rules <LIST>', help: 'the sets of command rules to have on: careful, github, or none' },
      { usage: '--trust <DIR>', help: 'trust this folder; repeatable', repeats: true },
      { usage: '--project', help: "set up the project's .codex/config.toml" },
      { usage: '--plain', help: 'ask with numbered lists, as for a screen reader' },
      { usage: '-y, --yes', help: 'ask nothing: keep your answers, or take the recommended ones' },
      ...WRITE_FLAGS.slice(1),
    ],
    examples: ['init --yes', 'init --yes --effort high --allow localhost --trust .'],
    load: async () => {
      const { init } = await import('../init/index.ts');
      return (session) => init(session, homeCommands());
    },
  },
  fit: {
    summary: "Make this project build and test inside Codex's sandbox",
    flags: [
      WITH_PROFILE,
      TIMEOUT,
      { usage: '-y, --yes', help: 'save what opens no way out and changes no other project' },
      ...WRITE_FLAGS.slice(1),
    ],
    examples: ['fit', 'fit --yes'],
    home: [{ label: 'Fit the sandbox to this project', keywords: 'build test lint fails blocked' }],
    load: async () => (await import('../prove/fit.ts')).fit,
  },
  trust: {
    summary: 'Trust a project, so that Codex loads its .codex',
    args: [FOLDERS],
    flags: [
      { usage: '--list', help: 'list the entries, and mark those that are gone or can never match' },
      { usage: '--prune', help: 'remove the entries of deleted folders', excludes: ['list', 'scan'] },
      { usage: '--scan', help: 'trust every git repository below DIR', excludes: ['list'] },
      ...WRITE_FLAGS,
    ],
    examples: ['trust .', 'trust --scan . --dry-run', 'trust --list'],
    home: [{ label: 'Trust all repositories in a folder…', flags: ['--scan', '--'], asks: 'Which folder?' }],
    load: async () => (await import('../trust.ts')).trust,
  },
  untrust: {
    summary: 'Mark a project as untrusted',
    args: [FOLDERS],
    flags: [{ usage: '--forget', help: 'remove the entry, so that Codex asks again' }, ...WRITE_FLAGS],
    examples: ['untrust .', 'untrust --forget .'],
    load: async () => (await import('../trust.ts')).untrust,
  },
  profile: {
    summary: 'Manage the files that `codex --profile NAME` reads',
    examples: ['profile add deep_review', 'profile list'],
  },
  'profile add': {
    summary: 'Create or update NAME.config.toml',
    args: [
      { usage: '<NAME>', help: 'any name, or a template: deep_review, quick, inspect, ci', completes: 'template' },
    ],
    flags: [
      { usage: '--from <SOURCE>', help: 'start from a template or another profile', completes: 'template' },
      ...SETTING_FLAGS,
      ...WRITE_FLAGS,
    ],
    examples: ['profile add deep_review', 'profile add audit --from inspect --effort high'],
    load: async () => (await import('../profile.ts')).addProfile,
  },
  'profile list': {
    summary: 'List the profiles, with the model and access of each',
    examples: ['profile list'],
    load: async () => (await import('../profile.ts')).listProfiles,
  },
  'profile show': {
    summary: "Show a profile's file, and what Codex does with it",
    args: [PROFILE],
    examples: ['profile show deep_review'],
    load: async () => (await import('../profile.ts')).showProfile,
  },
  'profile rename': {
    summary: 'Give a profile another name',
    args: [PROFILE, { usage: '<NEW_NAME>', help: 'its new name' }],
    flags: WRITE_FLAGS,
    examples: ['profile rename audit review'],
    load: async () => (await import('../profile.ts')).renameProfile,
  },
  'profile remove': {
    summary: "Delete a profile's file",
    args: [PROFILE],
    flags: WRITE_FLAGS,
    examples: ['profile remove review --yes'],
    load: async () => (await import('../profile.ts')).removeProfile,
  },
  'profile promote': {
    summary: "Copy a profile's settings into config.toml",
    args: [PROFILE],
    flags: WRITE_FLAGS,
    examples: ['profile promote deep_review --dry-run'],
    load: async () => (await import('../profile.ts')).promoteProfile,
  },
  rules: {
    summary: 'Allow, ask about or forbid commands, and test what happens',
    examples: ['rules list', 'rules test -- git push'],
  },
  'rules allow': {
    summary: 'Run a command outside the sandbox, without asking',
    ...EDITS_RULE,
    examples: ['rules allow -- gh pr view'],
    load: async () => (await import('../rules.ts')).setRule('allow'),
  },
  'rules ask': {
    summary: 'Always ask before a command',
    ...EDITS_RULE,
    examples: ['rules ask --project -- terraform apply'],
    load: async () => (await import('../rules.ts')).setRule('prompt'),
  },
  'rules forbid': {
    summary: 'Refuse a command that starts with these words',
    ...EDITS_RULE,
    examples: ['rules forbid --yes -- git push --force'],
    load: async () => (await import('../rules.ts')).setRule('forbidden'),
  },
  'rules remove': {
    summary: 'Remove the rule for a command',
    ...EDITS_RULE,
    examples: ['rules remove -- gh pr view'],
    load: async () => (await import('../rules.ts')).deleteRule,
  },
  'rules list': {
    summary: 'List the rules in effect here',
    flags: [{ usage: '--project', help: "only the project's" }, WITH_PROFILE],
    examples: ['rules list'],
    load: async () => (await import('../rules.ts')).showRules,
  },
  'rules test': {
    summary: 'Say what Codex would do with a command here',
    args: [{ usage: '<COMMAND...>', help: 'its words after `--`, or one argument with a shell line' }],
    flags: [WITH_PROFILE],
    examples: ['rules test -- git push -f', `rules test 'git add . && git commit -m wip'`],
    home: [{ label: 'Try a command against the rules…', flags: ['--'], asks: 'Which command?' }],
    load: async () => (await import('../rules.ts')).testRules,
  },
  approvals: {
    summary: 'Show what Codex keeps asking you, and how to be asked less',
    flags: [
      { usage: '--days <N>', help: 'how far back to read your sessions; 30 by default' },
      { usage: '--fix', help: 'tick the cures to save; with --yes, only the harmless ones' },
      ...WRITE_FLAGS,
    ],
    examples: ['approvals', 'approvals --days 7 --fix'],
    home: [
      { label: 'See what Codex keeps asking', flags: ['--fix'], keywords: 'questions prompts nagging', isShown: true },
    ],
    load: async () => (await import('../approvals.ts')).approvals,
  },
  get: {
    summary: 'Print a setting of one file; exit 1 when it is unset',
    args: [KEY],
    flags: FILE_FLAGS,
    examples: [`get ${MODEL_REASONING_EFFORT} --profile deep_review`],
    load: async () => (await import('../get.ts')).get,
  },
  set: {
    summary: 'Change any setting',
    args: [KEY, { usage: '<VALUE>', help: 'plain text, or a list or a table as TOML', completes: 'value' }],
    flags: [...FILE_FLAGS, ...WRITE_FLAGS],
    examples: [`set ${WEB_SEARCH} disabled`, `set ${PROJECT_DOC_FALLBACK_FILENAMES} '["CLAUDE.md"]' --project`],
    load: async () => (await import('../set.ts')).set,
  },
  unset: {
    summary: 'Remove a setting',
    args: [KEY],
    flags: [...FILE_FLAGS, ...WRITE_FLAGS],
    examples: [`unset ${WEB_SEARCH}`],
    load: async () => (await import('../set.ts')).unset,
  },
  explain: {
    summary: 'Show what takes effect here, and which line decided it',
    args: [{ ...KEY, usage: '[KEY]', help: 'only this key or table' }],
    flags: [WITH_PROFILE, { usage: '--toml', help: 'print the merged config' }],
    examples: ['explain', `explain ${MODEL_REASONING_EFFORT} --profile deep_review`],
    home: [{ label: 'Explain what applies here', keywords: 'status show why effective current' }],
    load: async () => (await import('../explain.ts')).explain,
  },
  doctor: {
    summary: 'Find every fault in your config, and repair it',
    args: [{ usage: '[FILE...]', help: 'check only these: configs, roles, hooks, rules or a policy' }],
    flags: [
      { usage: '--fix', help: 'show the repairs as a diff, and save them if you agree' },
      { usage: '--strict', help: 'exit 1 on warnings too' },
      { usage: '--notes', help: 'show the notes, which are otherwise only counted' },
      { usage: '--file <FILE>', help: 'the same as one FILE' },
      ...WRITE_FLAGS,
    ],
    examples: ['doctor', 'doctor --fix --yes'],
    home: [{ label: 'Check everything, with notes', flags: ['--notes'], keywords: 'validate health broken' }],
    load: async () => (await import('../doctor/index.ts')).doctor,
  },
  prove: {
    summary: "Test Codex's sandbox here, or find what it blocks in a command",
    args: [{ usage: '[COMMAND...]', help: 'a command to try, as in `-- npm test`, or one shell line' }],
    flags: [
      WITH_PROFILE,
      { usage: '--fix', help: 'make the smallest change that lets the command pass' },
      TIMEOUT,
      ...WRITE_FLAGS,
    ],
    examples: ['prove', 'prove --profile deep_review', 'prove --fix -- npm test'],
    home: [
      { label: 'Test the sandbox', keywords: 'try verify check' },
      { label: 'Find what blocks a command…', flags: ['--fix', '--'], keywords: 'test fails', asks: 'Which command?' },
    ],
    load: async () => (await import('../prove/index.ts')).prove,
  },
  mcp: { summary: 'Start your MCP servers, and see why one fails', examples: ['mcp test'] },
  'mcp test': {
    summary: 'Start MCP servers as Codex would, and show their tools or errors',
    args: [{ usage: '[NAME...]', help: 'the servers to start; all that are on when none is given' }],
    flags: [WITH_PROFILE],
    examples: ['mcp test'],
    home: [{ label: 'Test the MCP servers', keywords: 'start fails tools connect' }],
    load: async () => (await import('../mcp.ts')).testServers,
  },
  import: {
    summary: "Take MCP servers and permissions from another agent's JSON",
    args: [{ usage: '[FILE]', help: "a file, or - for standard input; without it, the other agents' files" }],
    flags: [{ usage: '--replace', help: 'replace your servers of the same names' }, ...FILE_FLAGS, ...WRITE_FLAGS],
    examples: ['import', 'import --dry-run'],
    home: [{ label: 'Import from another agent', keywords: 'claude cursor gemini vscode migrate' }],
    load: async () => (await import('../import.ts')).importSettings,
  },
  export: {
    summary: 'Print your config without machine state or secrets',
    flags: [
      profileFlag("print this profile's file"),
      { usage: '--all <DIR>', help: 'write the whole setup to this folder', excludes: ['profile'] },
      { usage: '--include <FILE>', help: 'with --all, export this file although it looks private', repeats: true },
      ...WRITE_FLAGS,
    ],
    examples: ['export > team.toml', 'export --all my-setup'],
    home: [{ label: 'Export your setup…', flags: ['--all'], keywords: 'backup share', asks: 'To which folder?' }],
    load: async () => (await import('../export/index.ts')).exportConfig,
  },
  apply: {
    summary: 'Merge an exported file or folder into your setup',
    args: [{ usage: '<PATH>', help: 'a file from `export`, or a folder from `export --all`' }],
    flags: [
      { usage: '--check', help: 'write nothing, and exit 1 if anything would change' },
      { usage: '--replace', help: "take the folder's version of what you changed here" },
      profileFlag("merge into this profile's file, creating it if need be"),
      ...WRITE_FLAGS,
    ],
    examples: ['apply team.toml --yes', 'apply team.toml --check'],
    home: [{ label: 'Apply an exported setup…', flags: ['--'], keywords: 'restore', asks: 'Which file or folder?' }],
    load: async () => (await import('../apply/index.ts')).apply,
  },
  agents: {
    summary: 'List the AGENTS.md files that Codex loads here',
    flags: [{ usage: '--init', help: 'draft an AGENTS.md for this repository' }, WITH_PROFILE, ...WRITE_FLAGS],
    examples: ['agents', 'agents --init'],
    home: [
      { label: 'Draft an AGENTS.md', flags: ['--init'], keywords: 'instructions write create' },
      { label: 'List the AGENTS.md files', keywords: 'instructions' },
    ],
    load: async () => (await import('../agents.ts')).agents,
  },
  models: {
    summary: "List Codex's models and their reasoning efforts",
    examples: ['models'],
    home: [{ label: 'List the models', keywords: 'efforts' }],
    load: async () => (await import('../models.ts')).models,
  },
  undo: {
    summary: 'Reverse the last command that wrote something',
    flags: [
      { usage: '--list', help: 'show the history', excludes: ['skip'] },
      { usage: '--skip', help: 'drop the last step from the history without reversing it' },
      ...WRITE_FLAGS,
    ],
    examples: ['undo', 'undo --list'],
    home: [
      { label: 'Undo the last save', keywords: 'revert roll back rollback restore', dropsChanges: true },
      { label: 'List past saves', flags: ['--list'], keywords: 'history' },
    ],
    load: async () => (await import('../undo.ts')).undo,
  },
  completion: {
    summary: 'Print the completion script for a shell',
    args: [{ usage: '<SHELL>', help: 'bash, zsh, fish or powershell' }],
    examples: ['completion bash'],
    home: [{ label: 'Set up tab completion', flags: ['--help'], keywords: 'shell bash zsh fish powershell' }],
    load: async () => (await import('../completion.ts')).completion,
  },
};

export const COMMANDS: readonly CommandSpec[] = Object.entries(SPECS).map(([name, spec]) => ({ name, ...spec }));

function homeCommands(): HomeCommand[] {
  return COMMANDS.flatMap(({ name, summary, home = [] }) =>
    home.map(({ flags = [], ...row }) => ({ ...row, summary, words: [...name.split(' '), ...flags] })),
  );
}
