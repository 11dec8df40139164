import { rmSync } from 'node:fs';
import { TEAM_FILE } from './configs.ts';
import { CLI, firstRun, NODE } from './installed.ts';
import { paired, printTable, timed } from './measure.ts';
import { LARGE, USUAL } from './workloads.ts';

/** Each command, and its target as a multiple of `node -e 0`. */
const COMMANDS = [
  ['--version', 2.2],
  ['--help', 2.2],
  ['get model', 1.6],
  ['explain', 2.2],
  ['trust --list', 2.5],
  ['profile list', 2.5],
  ['profile show quick'],
  ['trust .', 5.5],
  ['set web_search live', 5.5],
  ['profile add deep_review', 5.5],
  ['unset model'],
  ['untrust --yes'],
  ['init --yes --allow caches', 12],
  ['init --yes --permissions workspace --hide home', 12],
  ['init --yes --permissions project-edit', 12],
  ['profile rename quick fast'],
  ['profile remove quick --yes'],
  ['profile promote quick'],
  ['trust --prune --yes'],
  ['trust --scan ../app --yes'],
  ['undo'],
  ['doctor', 12],
  ['doctor --fix --yes'],
  ['export', 5.5],
  ['apply ../team.toml', 5.5],
  ['export --all ../exported --yes'],
  ['apply ../setup --yes'],
  ['import ../servers.json --yes', 5.5],
  ['agents', 5.5],
  ['completion bash', 5.5],
  ['models'],
  ['prove'],
  ['prove -- true'],
  ['fit --yes'],
  ['approvals'],
  ['mcp test own'],
  ['rules list'],
  ['rules test -- tool-7 run', 6],
  ['rules allow -- gh pr view'],
  ['rules remove -- tool-7 run'],
];

/** What a run or its workload leaves in the home folder. */
const LEFT = [
  '.codex',
  '.cache',
  'app/.codex',
  'app/src',
  '.local/state/codex-setup/history',
  '.local/state/codex-setup/applied',
];

const PEAK_MEMORY = "process.on('exit', () => require('fs').writeSync(2, `\\npeak ${process.resourceUsage().maxRSS}`))";

/** Puts the files back first, so that a command that writes has its work to do every time. */
function runner({ world, config, workload }, command, nodeFlags = []) {
  const arrange = workload ?? Object.entries(USUAL).find(([start]) => command.startsWith(start))?.[1];
  return () => {
    for (const name of LEFT) rmSync(world.path(name), { recursive: true, force: true });
    world.write('.codex/config.toml', config + (arrange?.(world) ?? ''));
    world.write('.codex/quick.config.toml', 'model_reasoning_effort = "low"\n');
    if (command === 'undo') world.exec(NODE, [CLI, 'set', 'web_search', 'live']);
    let result;
    const time = timed(() => {
      result = world.exec(NODE, [...nodeFlags, CLI, ...command.split(' ')]);
    });
    if (result.status !== 0) throw new Error(`${command} failed:\n${result.output}`);
    return nodeFlags.length > 0 ? Math.round(/peak (\d+)/.exec(result.stderr)[1] / 1024) : time;
  };
}

export async function benchCommands([usual, large, huge], { rounds, wanted }) {
  for (const { world } of [usual, large, huge]) {
    world.write('team.toml', TEAM_FILE);
    world.write('setup/config.toml', TEAM_FILE);
    world.write('setup/AGENTS.md', 'Run the tests.\n');
    world.write('servers.json', '{ "mcpServers": { "notes": { "command": "npx", "args": ["-y", "notes@1"] } } }');
    world.write('peak.cjs', PEAK_MEMORY);
  }
  const bare = () => timed(() => usual.world.exec(NODE, ['-e', '0']));
  const megabytes = (subject, command) => runner(subject, command, ['--require', subject.world.path('peak.cjs')])();
  const rows = [];
  for (const [command, target] of COMMANDS.filter(([name]) => wanted(name))) {
    const run = runner(usual, command);
    // Each second run has only what the first run before it compiled.
    const [node, first, time] = await paired([bare, firstRun(usual, run), run], rounds);
    const [at500, at5000] = await paired([runner(large, command), runner(huge, command)], Math.ceil(rounds / 4));
    const memory = `${megabytes(usual, command)} / ${megabytes(huge, command)}`;
    rows.push([
      `\`${command}\``,
      time.toFixed(0),
      (time / node).toFixed(2),
      target ?? '',
      (first / node).toFixed(2),
      (at5000 / at500).toFixed(1),
      memory,
    ]);
  }
  printTable(
    ['Command', 'ms', '× `node -e 0`', 'Target', 'First run', '5,000 ÷ 500 entries', 'MB, usual / 5,000'],
    rows,
  );

  const largeRows = [];
  for (const [name, command, workload, target = ''] of LARGE.filter(([, command]) => wanted(command))) {
    const subject = { ...usual, workload };
    const [node, time] = await paired([bare, runner(subject, command)], rounds);
    const shown = command.replace(/^(mcp test) .*/, '$1');
    largeRows.push([
      `\`${shown}\`, ${name}`,
      time.toFixed(0),
      (time / node).toFixed(2),
      target,
      megabytes(subject, command),
    ]);
  }
  if (largeRows.length > 0) printTable(['Large input', 'ms', '× `node -e 0`', 'Target', 'MB'], largeRows);
}
