import * as fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { inSession } from '../support/session.ts';
import { inTerminal } from '../support/terminal.ts';
import { CLI, makeWorld } from '../support/world.ts';
import { isInstalled, PROGRAMS, WANTED } from './programs.ts';

const unitTest = (line) => `import unittest\nclass T(unittest.TestCase):\n  def test(self):\n    ${line}\n`;

const bindTo = (path) =>
  `import os, socket, tempfile\npath = ${path}\nsocket.socket(socket.AF_UNIX).bind(path)\nos.remove(path)\n`;
const FIXED_PATH = '"/tmp/codex-setup-test-%s.sock" % os.urandom(4).hex()';
const SILENT_WAIT = 'python3 a.py 2>/dev/null || sleep 9999';

/** One small project for each cause that blocks real ones. A login shell loses a toolchain that is not Debian's. */
const CAUSES = {
  'a cache and a listener': {
    toolchain: 'go',
    files: {
      'go.mod': 'module app\ngo 1.20\n',
      'a_test.go':
        'package a\nimport ("net"; "testing")\nfunc TestA(t *testing.T) { if _, e := net.Listen("tcp", "127.0.0.1:0"); e != nil { t.Fatal(e) } }',
    },
    needs: ['caches', 'localhost', 'shell'],
  },
  'a test that hides why its server failed': {
    toolchain: 'npm',
    files: {
      'package.json': '{ "scripts": { "test": "node a.js" } }',
      'a.js': "require('net').createServer().on('error', () => process.exit(1)).listen(0, () => process.exit());",
    },
    needs: ['localhost'],
  },
  "a runner that loses its children's tests": {
    toolchain: 'npm',
    files: {
      'package.json': '{ "scripts": { "test": "node --test" } }',
      'a.test.js': "require('node:test')('one', () => {});",
    },
    needs: ['localhost'],
  },
  'a manager of processes': {
    toolchain: 'pip',
    files: { 'test_a.py': unitTest('import multiprocessing; multiprocessing.Manager().shutdown()') },
    needs: ['localhost', 'sockets'],
  },
  'a script that waits for ever for its server': {
    toolchain: 'pip',
    files: {
      Makefile: 'test:\n\t@until python3 a.py 2>/dev/null; do echo waiting; sleep 5; done\n',
      'a.py': 'import socket\nsocket.create_server(("127.0.0.1", 0))\n',
    },
    needs: ['localhost'],
  },
  'a suite whose tests each wait for a server, and give up': {
    toolchain: 'pip',
    files: {
      'test_a.py': `import socket, time, unittest
class T(unittest.TestCase): pass
def check(self):
  try: socket.create_server(("127.0.0.1", 0)).close()
  except OSError: time.sleep(5); self.fail()
for n in range(200): setattr(T, "test_%d" % n, check)
`,
    },
    needs: ['localhost'],
  },
  'a test of coloured output': {
    toolchain: 'npm',
    files: {
      'package.json': '{ "scripts": { "test": "node a.js" } }',
      'a.js': "require('assert').ok(process.stdout.hasColors?.() ?? !process.env.NO_COLOR, 'has colours');",
    },
    needs: ['color'],
  },
  'a socket, with a tool that ~/.profile puts on the PATH': {
    toolchain: 'pip',
    files: {
      Makefile: 'test:\n\t@own-python a.py\n',
      'a.py': bindTo('tempfile.mkdtemp() + "/a.sock"'),
    },
    needs: ['localhost', 'sockets'],
  },
};

/** Causes whose cure `--yes` leaves to a person. `answers` has each question, and what is typed at it. */
const ASKED = {
  'a socket at a fixed path in /tmp': {
    files: { Makefile: 'test:\n\t@python3 a.py && echo all passed\n', 'a.py': bindTo(FIXED_PATH) },
    answers: { 'Try it? (y/N)': 'y', 'config.toml? (y/N)': 'y' },
    shows: /ssh-agent's and tmux's[\s\S]*Try it[\s\S]*ssh-agent's and tmux's[\s\S]*Save to/,
  },
  'a silent wait for a socket in /tmp': {
    files: { Makefile: `test:\n\t@${SILENT_WAIT} && echo all passed\n`, 'a.py': bindTo(FIXED_PATH) },
    answers: { 'Try it? (y/N)': 'y', 'config.toml? (y/N)': 'y' },
    shows: /needs the real \/tmp/,
  },
  'a silent wait for a socket, in a suite that then fails by itself': {
    files: {
      Makefile: `test:\n\t@${SILENT_WAIT} && echo all passed but one && false\n`,
      'a.py': bindTo('tempfile.mkdtemp() + "/a.sock"'),
    },
    answers: { 'config.toml? (Y/n)': '' },
    shows: /needs Unix sockets, which are closed; and then it still fails/,
  },
};

/** A world with these files in its project. Only `~/.profile` gives a login shell the program `own-python`. */
function projectWith(toolchain, files) {
  const world = makeWorld({ files: { '.profile': 'PATH=$HOME/own/bin:$PATH\n', 'own/bin/.keep': '' } });
  fs.symlinkSync('/usr/bin/python3', world.path('own/bin/own-python'));
  world.env.PATH = `${world.path('own/bin')}:${world.bin}:${PROGRAMS[toolchain].bin}:/usr/bin:/bin`;
  for (const [name, text] of Object.entries(files)) world.write(`app/${name}`, text);
  return world;
}

const inLoginShell = (world, line) => inSession(world, {}, (session) => session.run(line, { login: true }));

for (const [cause, { files, answers, shows }] of Object.entries(ASKED)) {
  test.skipIf(!WANTED.includes('pip') || !isInstalled('pip'))(`fit, answered yes, cures ${cause}`, async () => {
    const world = projectWith('pip', files);
    world.write('.codex/config.toml', world.trustEntry());
    const terminal = inTerminal(world, ['fit'], { cols: 200, rows: 120 });
    for (const [question, answer] of Object.entries(answers)) {
      await vi.waitFor(() => expect(terminal.screen()).toContain(question), { timeout: 200_000, interval: 200 });
      terminal.send(`${answer}\r`);
    }
    await terminal.exited;
    expect(terminal.screen()).toMatch(shows);
    expect(await inLoginShell(world, 'make test')).toMatchObject({
      output: expect.stringContaining('all passed'),
      asked: false,
    });
  });
}

for (const [cause, { toolchain, files, needs }] of Object.entries(CAUSES)) {
  test.skipIf(!WANTED.includes(toolchain) || !isInstalled(toolchain))(`fit cures ${cause}`, async () => {
    const world = projectWith(toolchain, files);
    const { commands } = world.json('fit --yes');
    expect([...new Set(commands.flatMap(({ blocks }) => blocks.map(({ kind }) => kind)))].sort()).toEqual(needs);
    for (const { after, change } of commands)
      if (!after) world.exec('/bin/sh', ['-c', change.replaceAll('codex-setup ', `node ${CLI} `)]);
    const line = commands.map(({ command }) => command).join(' && ');
    const result = await inLoginShell(world, line);
    expect(result, result.output).toMatchObject({ status: 0, asked: false });
  });
}

test.skipIf(!WANTED.includes('go') || !isInstalled('go'))('fit is not misled by a warm cache', async () => {
  const source = (name) => `package a\nfunc ${name}() {}\n`;
  const world = projectWith('go', { 'go.mod': 'module app\ngo 1.20\n', 'a.go': source('Before') });
  world.write('.profile', `PATH=${world.env.PATH}\n`);
  // Go does not cache its index of files that are newer than two seconds.
  const age = () => fs.utimesSync(world.path('app/a.go'), 0, Date.now() / 1000 - 60);
  age();
  expect(world.exec('/bin/sh', ['-c', 'go build ./... && go test ./... && go vet ./...']).status).toBe(0);
  expect(world.run('fit --yes').stdout).toMatch(/✔ go build[\s\S]*after any edit/);
  world.write('app/a.go', source('After'));
  age();
  const result = await inLoginShell(world, 'go build ./... && go test ./...');
  expect(result, result.output).toMatchObject({ status: 0, asked: false });
  expect(world.run('fit --yes').stdout).not.toContain('after any edit');
});
