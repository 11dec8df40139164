import { describe, expect, it } from 'vitest';
import { cluesIn, needBeyondGrants, seemsToFailByItself } from '../../../src/model/prove/clues.ts';
import { findBlocks, MAX_TRIALS } from '../../../src/model/prove/search.ts';

/** `command` is given the folders that it may write, and returns its exit code and those that it complains of. */
async function search(command, mayLift = () => true) {
  let runs = 0;
  const run = async (lifted) => {
    const [exitCode, complaints, said = ''] = command(
      lifted.map(({ subject }) => subject),
      runs++,
    );
    return {
      exitCode,
      lifted,
      output: [...complaints.map((path) => `${path}: Read-only file system`), said].join('\n'),
    };
  };
  const guessesFor = ({ output }) => cluesIn(output, []).refused.map((subject) => [{ kind: 'folder', subject }]);
  const { confirmed, suspected, passes } = await findBlocks({ run, guessesFor, mayLift }, await run([]));
  const paths = (blocks) => blocks.map(({ subject }) => subject);
  return { confirmed: paths(confirmed), suspected: paths(suspected), passes, runs };
}

const needing =
  (...paths) =>
  (open) => {
    const closed = paths.find((path) => !open.includes(path));
    return closed ? [1, [closed]] : [0, []];
  };

it.each([
  `touch: cannot touch "/a/Bob's notes/x": Read-only file system`,
  `Error: EROFS: read-only file system, open '/a/Bob's notes/x'`,
  `bash: line 1: /a/Bob's notes/x: Read-only file system`,
])('an apostrophe is part of the path in %s', (line) => {
  expect(cluesIn(line, []).refused).toEqual(["/a/Bob's notes/x"]);
});

describe('the search for blocks', () => {
  it('follows one block after another', async () => {
    expect(await search(needing('/a', '/b', '/c'))).toMatchObject({ confirmed: ['/a', '/b', '/c'], passes: true });
  });

  it('drops a grant that only silenced a warning', async () => {
    const command = (open) => [open.includes('/a') ? 0 : 1, ['/a', '/log'].filter((path) => !open.includes(path))];
    expect((await search(command)).confirmed).toEqual(['/a']);
  });

  it('keeps a grant whose work an earlier trial did', async () => {
    const command = (open, run) => (run < 2 ? needing('/a', '/b') : needing('/b'))(open);
    expect((await search(command)).confirmed).toEqual(['/a', '/b']);
  });

  it('blames nothing for a failure that stays the same', async () => {
    const command = (open) => [1, open.length > 0 ? [] : ['/log'], 'one test failed'];
    expect(await search(command)).toMatchObject({ confirmed: [], suspected: [], passes: false });
  });

  it('names a block behind which the command fails by itself', async () => {
    const command = (open) => (open.length > 0 ? [1, [], 'one test failed'] : [1, ['/a']]);
    expect(await search(command)).toMatchObject({ confirmed: ['/a'], passes: false });
  });

  it('does not run a trial that is declined', async () => {
    expect(await search(needing('/a'), () => false)).toEqual({
      confirmed: [],
      suspected: ['/a'],
      passes: false,
      runs: 1,
    });
  });

  it('gives up on output that names something new every time', async () => {
    expect((await search((_, run) => [1, [`/lure/${run}`]])).runs).toBe(MAX_TRIALS + 1);
  });
});

describe('clues', () => {
  it.each([
    ['/bin/sh: 1: cannot create /h/a/b: Read-only file system', { refused: ['/h/a/b'], files: ['/h/a/b'] }],
    ['../My Data/a: Read-only file system', { refused: ['../My Data/a'], files: ['../My Data/a'] }],
    ['Unable to (re)create the directory:\n/h/build', { refused: ['/h/build'], files: [] }],
    ['cat: .env: Permission denied', { refused: ['.env'] }],
    ['Error: listen EPERM: operation not permitted 127.0.0.1', { local: true, refused: [] }],
    ['Error: listen EPERM: operation not permitted /tmp/tsx-0/14.pipe', { local: true, unixSocket: true }],
    ['    _socket.socket.__init__(self)\nPermissionError: Operation not permitted', { local: true, unixSocket: false }],
    ['sh: 1: jest: not found\nzsh:1: command not found: uv', { programs: ['jest', 'uv'] }],
    ['  ✓ reports /a/b as read-only', { refused: [] }],
    ['(node) file-write-create /h/My Data/a\n(node) sysctl-read kern.a', { refused: ['/h/My Data/a'], local: false }],
    ['(node) network-bind /h/a.sock', { unixSocket: true }],
    ['(curl) network-outbound /private/var/run/mDNSResponder', { network: true, local: false }],
    ['curl: (6) Could not resolve host: a.test', { network: true, hosts: ['a.test'] }],
    ["fatal: unable to access 'https://me:pw@a.test/x': Could not resolve proxy", { hosts: ['a.test'] }],
    ['AssertionError: 2 == 3\n    at mkdir (/h/app/t.js:1:1)', { refused: [], local: false, network: false }],
  ])('reads %j', (output, clues) => {
    expect(cluesIn(output, [])).toMatchObject(clues);
  });
});

it.each([
  ['NVIDIA-SMI has failed', 'a device'],
  ['Bad owner or permissions on /etc/ssh/ssh_config.d/a.conf', "ssh's files"],
  ['The token in default is invalid.', 'keyring'],
  ['uv_interface_addresses returned Unknown system error 1', 'network interfaces'],
  ['connect ECONNREFUSED 127.0.0.1:5432', 'your own database'],
])('%s needs what no grant gives', (output, need) => {
  expect(needBeyondGrants(output)).toContain(need);
});

it("takes neither silence nor trouble with the machine for a command's own failure", () => {
  const outputs = ['expected 1 to be 2', '', 'no such device', 'API_TOKEN is not set', 'a.conf: No such file'];
  expect(outputs.filter(seemsToFailByItself)).toEqual(['expected 1 to be 2']);
});
