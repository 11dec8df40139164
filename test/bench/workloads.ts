import { commandRecord, sessionText } from '../support/session-files.ts';
import { rulesWith } from './configs.ts';

// A workload writes what a command needs beside the config, and may return more text for the config.

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const rules = (count) => (world) => void world.write('.codex/rules/default.rules', rulesWith(count));

const SERVER = `command = "node"\nargs = ["${import.meta.dirname}/../support/mcp-server.cjs"]\n`;
const servers = (count) => () => times(count, (index) => `\n[mcp_servers.own${index || ''}]\n${SERVER}`).join('');

const ASKED = ['npm test', 'git commit -m wip', 'git push'];

/** Sessions of 200 commands. Every `askedEvery`th command waited for an answer, and each printed `output`. */
const sessions = (count, askedEvery, output) => (world) => {
  const record = (index) =>
    index % askedEvery
      ? commandRecord(`sed -n 1,200p src/file-${index}.ts`, { output, waitMs: 0 })
      : commandRecord(ASKED[(index / askedEvery) % ASKED.length], { output });
  for (let index = 0; index < count; index++)
    world.write(`.codex/sessions/rollout-${index}.jsonl`, sessionText(world.path('app'), times(200, record)));
};

const SERVES = `node -e "require('net').createServer().listen(0, process.exit)"`;

/** A build that passes, and a test that needs localhost. Both take next to no time of their own. */
const smallProject = (world) => void world.write('app/Makefile', `build:\n\ttrue\ntest:\n\t${SERVES}\n`);

/** Four commands among 20,000 files. One prints 100,000 lines and needs localhost, and one needs a cache folder. */
function largeProject(world) {
  const targets = {
    build: 'mkdir -p $$HOME/.cache/builder && touch $$HOME/.cache/builder/index',
    test: `seq 100000 && ${SERVES}`,
    lint: 'true',
    typecheck: 'true',
  };
  const makefile = Object.entries(targets).map(([name, line]) => `${name}:\n\t${line}\n`);
  world.write('app/Makefile', makefile.join(''));
  world.write('.cache/other', '');
  for (let index = 0; index < 20_000; index++) world.write(`app/src/part-${index % 200}/file-${index}.ts`, '');
}

const MISNAMED_HOOK = '\n[[hooks.PreToolUse]]\nmatcher = "shell"\nhooks = [{ type = "command", command = "true" }]\n';

/** The usual workload of the commands that need one, by the start of the command. */
export const USUAL = {
  rules: rules(20),
  explain: rules(20),
  'mcp test': servers(1),
  approvals: sessions(1, 1, ''),
  fit: smallProject,
};

/** Each large workload: its name, the command, the workload, and any target as a multiple of `node -e 0`. */
export const LARGE = [
  ['2,000 rules', 'explain', rules(2000), 3],
  ['2,000 rules', 'rules test -- tool-7 run', rules(2000), 6],
  ['2,000 rules', 'rules list', rules(2000), 5],
  ['2,000 rules', 'rules allow -- gh pr view', rules(2000)],
  ['2,000 rules', 'doctor', rules(2000)],
  ['150 faulty hooks', 'doctor --fix --yes', () => MISNAMED_HOOK.repeat(150)],
  ['300 sessions, 200 MB', 'approvals', sessions(300, 20, 'a line of output\n'.repeat(170))],
  ['8 servers', `mcp test ${times(8, (index) => `own${index || ''}`).join(' ')}`, servers(8)],
  ['4 commands, 20,000 files', 'fit --yes', largeProject],
];
