// Counts the failures that `prove --fix` solves. A real session judges, before and after. Arguments pick cases by name.

import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { inSession } from '../support/session.ts';
import { CLI, makeWorld } from '../support/world.ts';
import { isInstalled, PROGRAMS } from '../toolchains/programs.ts';
import { CASES } from './cases.ts';

async function serve(world) {
  const server = createServer((request, response) =>
    fs.readFile(join(world.path('served'), new URL(request.url, 'http://a').pathname), (error, data) =>
      response.writeHead(error ? 404 : 200).end(data),
    ),
  ).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return server;
}

/** A folder that is not tried hides the blocks behind it, so each can take a round of its own. */
const MAX_ROUNDS = 5;

async function prove(world, line, cwd) {
  const child = world.start(['prove', '--fix', '--yes', '--json', '--', line], {
    cwd,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr)]);
  return { blocks: [], ...JSON.parse(stdout || '{}'), stderr };
}

async function judge(world, url, { line: typed, files = {}, prepare = ':', flags, cwd, is, stays, byHand }) {
  const line = typed.replaceAll('$URL', url);
  for (const [name, content] of Object.entries(files)) world.write(name, content.replaceAll('$URL', url));
  world.exec('/bin/sh', ['-c', prepare]);
  if (flags) world.run(`init --yes ${flags}`);
  const statusInSession = () => inSession(world, { cwd }, async (session) => (await session.run(line)).status);
  const before = await statusInSession();
  if (before === 0 || before === 127) return ['skipped', before ? 'its tool is not installed' : 'it does not fail'];

  const config = world.read();
  let result = await prove(world, line, cwd);
  const kinds = result.blocks.map(({ kind }) => kind);
  const keptConfig = world.read() === config;
  for (let round = 0; byHand && result.change && !result.ok && round < MAX_ROUNDS; round++) {
    world.exec('/bin/sh', ['-c', result.change.replaceAll('codex-setup ', `node ${CLI} `)], { cwd });
    result = await prove(world, line, cwd);
    kinds.push(...result.blocks.map(({ kind }) => kind));
  }
  const { ok, cause, blocks, runs, stderr } = result;
  const isRight =
    [...new Set(kinds)].sort().join() === is.join() &&
    (stays || is.length === 0
      ? keptConfig && cause === (stays ? 'unknown' : 'command')
      : ok && (keptConfig || !byHand) && (await statusInSession()) === 0);
  return isRight
    ? ['solved', `${runs} runs`]
    : ['MISSED', `\n${stderr.slice(-1500)}${JSON.stringify({ ok, cause, blocks })}`];
}

/** Where `npm run test:toolchains` installs the tools that a machine may lack. */
const TOOL_FOLDERS = ['go', 'uv', 'ccache', 'cargo'].filter(isInstalled).map((id) => PROGRAMS[id].bin);

const counts = { solved: 0, MISSED: 0, skipped: 0 };
for (const [name, failure] of Object.entries(CASES)) {
  if (process.argv.length > 2 && !process.argv.slice(2).some((word) => name.includes(word))) continue;
  const ends = [];
  const world = makeWorld({ config: 'default_permissions = ":workspace"\n', atEnd: (end) => ends.push(end) });
  world.env.PATH = [world.bin, ...TOOL_FOLDERS, process.env.PATH].join(':');
  world.env.PYENV_ROOT = process.env.PYENV_ROOT;
  world.write('.bash_profile', `PATH=${world.env.PATH}\n`);
  const server = await serve(world);
  try {
    const [verdict, detail] = await judge(world, `http://127.0.0.1:${server.address().port}`, failure);
    counts[verdict]++;
    console.log(`${verdict}  ${name}: ${detail}`);
  } finally {
    server.close();
    for (const end of ends) end();
  }
}
console.log(`${counts.solved} of ${counts.solved + counts.MISSED} solved, ${counts.skipped} skipped`);
process.exit(counts.MISSED > 0 ? 1 : 0);
