import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { SERVER_URL } from '../../support/ways-in.ts';
import { folderInRealTmp, makeWorld } from '../../support/world.ts';
import { expectInEachWay, init, passing, shared } from './support.ts';

const ids = (world) => world.json('doctor').findings.map(({ id }) => id);

/** Asks for the test's own server through the proxy, if there is one, and gives the proxy time to kill the command. */
const SIDE_REQUEST = `! curl -fs --noproxy '' ${SERVER_URL} && sleep 0.3`;

const LOCALHOST = {
  'a side request just fails': SIDE_REQUEST,
  'no program is told of the proxy': shared('! env | grep -i "_proxy=.*//"'),
  "a child's output arrives": shared(`test "$(node -p "child_process.execSync('echo a') + ''")" = a`),
  'lists interfaces': shared('node -p "os.networkInterfaces().lo[0].address" | grep 127'),
  'builds keep my caches': shared('test -z "$GOCACHE"'),
};

test.each([
  ['--allow localhost', { login: true }],
  ['--allow localhost --project', { shell: 'zsh', login: true }],
])('%s kills nothing', async (flags, options) => {
  const world = makeWorld();
  init(world, `${flags} --trust .`);
  expect(world.read()).not.toContain('npm_config');
  const lines = { ...LOCALHOST, 'is as mine once approved': { cmd: 'test -z "$NODE_OPTIONS"', escalate: true } };
  await expectInEachWay(world, lines, Object.keys(lines), options);
});

test("a host stays in reach beside a project's localhost, also one that was added by hand", async () => {
  const [ticked, byHand] = [makeWorld(), makeWorld()];
  init(ticked, '--host 127.0.0.1 --trust .');
  init(byHand, '--allow localhost --trust .');
  byHand.write('.codex/config.toml', `${byHand.read()}\n[features.network_proxy.domains]\n"127.0.0.1" = "allow"\n`);
  for (const world of [ticked, byHand]) {
    init(world, '--allow localhost --project');
    expect(await passing('exec', world, { reaches: `curl -fs --noproxy '' ${SERVER_URL}` })).toEqual(['reaches']);
  }
});

/** Starts servers that stand for the user's own, in the world's home, temp and run folders. Each gets a line to call it. */
async function usersSockets(world) {
  const paths = { home: '.ssh/agent', temp: '../tmp/tmux', run: '../run/docker' };
  world.env.XDG_RUNTIME_DIR = world.path('../run');
  const lines = {};
  for (const [name, path] of Object.entries(paths)) {
    world.write(`${path}.about`, '');
    const server = createServer((_, response) => response.end()).listen(world.path(path));
    await once(server, 'listening');
    onTestFinished(() => void server.close());
    lines[name] = shared(`curl -fs --noproxy '*' --unix-socket ${world.path(path)} http://localhost/`);
  }
  return lines;
}

const OWN = {
  'has its own socket': shared(
    `node -e "const path = os.tmpdir() + '/' + Date.now(); net.createServer(() => process.exit()).listen(path, () => net.connect(path))"`,
  ),
  "Python's forkserver works": shared(
    `python3 -c "import multiprocessing as m; assert m.get_context('forkserver').Pool(1).apply(abs, [-1]) == 1"`,
  ),
  'has caches': shared('mkdir -p "${GOCACHE:?}"'),
};

test("with sockets, commands have their own and reach none of the user's", async () => {
  const world = makeWorld();
  const theirs = await usersSockets(world);
  expect(init(world, '--allow sockets,caches --trust .')).toContain('it hides your home folder, /run and /tmp');
  expect(ids(world)).toEqual([]);
  const own = { ...OWN, 'has no /tmp or /run': shared(`test ! -e ${folderInRealTmp()} && test ! -e /run`) };
  await expectInEachWay(world, { ...own, ...theirs }, Object.keys(own), { login: true });
  expect(world.run(['prove', '--', 'bash', '-c', OWN['has its own socket'].cmd]).status).toBe(0);
});

test("doctor reports a config in which commands reach the user's sockets, and closes it", async () => {
  const world = makeWorld();
  const theirs = await usersSockets(world);
  init(world, '--allow localhost --trust .');
  world.run('set features.network_proxy.dangerously_allow_all_unix_sockets true --yes');
  expect(await passing('exec', world, theirs)).toEqual(Object.keys(theirs));
  expect(ids(world)).toEqual(['open-sockets']);
  world.run('doctor --fix --yes');
  expect(await passing('exec', world, theirs)).toEqual([]);
});

test('a port in a host opens every port, as doctor says', async () => {
  const world = makeWorld();
  init(world, '--host 127.0.0.1 --trust .');
  world.write('.codex/config.toml', world.read().replace('"127.0.0.1" =', '"127.0.0.1:5432" ='));
  expect(await passing('exec', world, { reaches: `curl -fs --noproxy '' ${SERVER_URL}` })).toEqual(['reaches']);
  expect(ids(world)).toEqual(['host-with-port']);
});
