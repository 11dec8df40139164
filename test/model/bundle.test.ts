// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are a shell's variables

import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { movesTo, withMarks, withMoves } from '../../src/model/bundle/homes.ts';
import { secretLines, secretLinesOf } from '../../src/model/bundle/secrets.ts';
import { isPortable } from '../../src/model/core/config/files.ts';

const at = (home, platform = 'linux', codexHome = `${home}/.codex`) => ({ platform, home, codexHome, cwd: home });
const move = (name, text, from, to) => withMoves(name, withMarks(text, from), movesTo(to, '.codex'));

test('only the home folder itself is replaced, in keys and values', () => {
  const text = `a = ['/home/al/x', "/home/alice", "/mnt/home/al", "A=/home/al"]\n[b]\n"/home/al/.codex/y" = 1\n`;
  expect(parse(move('config.toml', text, at('/home/al'), at(`/o'b "c"`)))).toEqual({
    a: [`/o'b "c"/x`, '/home/alice', '/mnt/home/al', `A=/o'b "c"`],
    b: { '/o\'b "c"/.codex/y': 1 },
  });
});

test('a Windows home is written as each kind of string needs', () => {
  const [from, to] = ['al', 'bo'].map((name) => at(`C:\\Users\\${name}`, 'win32', `C:\\Users\\${name}\\.codex`));
  const text = String.raw`a = ["C:\\Users\\al\\x", 'C:\Users\al\.codex\y']`;
  expect(move('config.toml', text, from, to)).toBe(text.replaceAll('al', 'bo'));
});

test("a script's paths are quoted, and follow Codex's home", () => {
  const text = 'a /home/al/x "/home/al/y" ~/.codex/z "$HOME"/.codex/z ~/.codex-other';
  expect(move('a.sh', text, at('/home/al'), at('/b o', 'linux', '/etc/c'))).toBe(
    'a "/b o"/x "/b o/y" /etc/c/z "/etc/c"/z ~/.codex-other',
  );
});

test.each(['auth.json', 'AUTH.JSON', 'auth.json.', 'a/auth.json', '.env', '../a', '/a', 'sessions/a.md', 'a\\b'])(
  '%s never moves',
  (name) => expect(isPortable(name)).toBe(false),
);

test.each([
  ['TOKEN=abc123', true],
  ['password = "swordfish"', true],
  ["PASSWORD='pa$(x)9'", true],
  ['KEY = "SG.aBcD3fGh1jKlMn0p.qRsTuVwXyZ0123456789abcdEFGH"', true],
  ['curl -u me:hunter2 x', true],
  ['**Password:** `plumcake`', true],
  ['| Password | Wint3r-oak |', true],
  ['密码：Wint3r-oak', true],
  ['get(url, auth=("admin", "Wint3r-oak"))', true],
  ['psql "${DB_PASSWORD:-Wint3r-oak}"', true],
  ['run scott/Wint3r@db:1521/orcl', true],
  ['See https://docs.google.com/document/d/1q7Zx2LmV9tRb4KwPHs8dN3vYq7Zx2LmV9tRb4KwPHs8/edit', false],
  ['APP=6f1c2a9e-47b3-4d58-9e0a-b2c7d41f8e35', false],
  ['{"reserved_tokens":6144,"name":"gpt5"}', false],
  ['justification="Secrets: stay in the vault"', false],
  ['The token is signed with `HS256` and encoded as `base64url`.', false],
  ['token = os.environ["TOKEN"]', false],
  ['TOKEN="$(gh auth token)"', false],
  ['api_key = args.api_key', false],
  ['curl -H "Authorization: Bearer ${TOKEN}"', false],
])('in a script, %s holds a secret: %s', (line, isSecret) => {
  expect(secretLines(`#!/bin/sh\n${line}\n`, [])).toEqual(isSecret ? [2] : []);
});

test("a table's password column holds secrets, and its other columns do not", () => {
  expect(secretLines('| Host | Password |\n|---|---|\n| db-east2a | ask Jo |\n| web | Wint3r-oak |\n', [])).toEqual([
    4,
  ]);
});

test('a secret beside the hooks of a hooks.json is found on its own line', () => {
  const json = { hooks: { Stop: [] }, description: 'Ours', token: 'Wint3r-oak' };
  expect(secretLinesOf('hooks.json', JSON.stringify(json, null, 2), [])).toEqual([6]);
});
