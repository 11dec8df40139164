import { cpus } from 'node:os';
import { makeWorld } from '../support/world.ts';
import { benchCommands } from './commands.ts';
import { configWith } from './configs.ts';
import { NODE } from './installed.ts';
import { benchApprovals, benchSandbox, benchStartUpFile } from './sandbox.ts';
import { benchKeys, benchLaunch } from './wizard.ts';

// Arguments narrow the run: `launch`, `keys`, `sandbox`, `start-up`, `approvals`, or the start of a command.
const filters = process.argv.slice(2);
const options = {
  rounds: Number(process.env.ROUNDS ?? 20),
  wanted: (name) => filters.length === 0 || filters.some((filter) => name.startsWith(filter)),
};

// Each world adds a listener that removes it at exit.
process.setMaxListeners(0);

function subjectWith(entries) {
  const world = makeWorld({ env: { CODEX_SETUP_CACHE: '' }, atEnd: (remove) => process.on('exit', remove) });
  return { world, config: entries ? configWith(world, entries) : '' };
}

const [fresh, ...sized] = [0, 30, 500, 5000].map(subjectWith);
const version = fresh.world.exec(NODE, ['--version']).stdout.trim();
console.log(`Node ${version}, ${cpus().length} × ${cpus()[0].model}, medians of ${options.rounds} paired runs`);
if (options.wanted('launch')) await benchLaunch(fresh, sized, options);
if (options.wanted('keys')) await benchKeys(fresh, sized);
if (options.wanted('sandbox')) await benchSandbox(options);
if (options.wanted('start-up')) benchStartUpFile();
if (options.wanted('approvals')) await benchApprovals();
await benchCommands(sized, options);
