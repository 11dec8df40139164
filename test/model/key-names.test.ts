import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';

const SOURCE = join(import.meta.dirname, '../../src');
const HOLDS_ROWS = /core\/keys\//;

/** Files in which a word only looks like the name of a key. */
const LOOKALIKES = {
  'model/approvals/session-log.ts': "fields of Codex's session logs",
  'model/core/secrets/names.ts': 'names of variables',
  'model/subjects/features/index.ts': 'a feature flag',
};

// The type check holds a constant to the snapshot, and cannot see a name that is spelt again as text.
test('a key that has a constant is not spelt again', () => {
  const files = readdirSync(SOURCE, { recursive: true })
    .map((file) => file.replaceAll('\\', '/'))
    .filter((file) => /\.tsx?$/.test(file) && !(file in LOOKALIKES));
  const codeOf = (file) => readFileSync(join(SOURCE, file), 'utf8').replace(/^\s*(\/\/|\/?\*).*/gm, '');
  const tables = files.filter((file) => HOLDS_ROWS.test(file));
  // A name of one word, such as `model`, is also plain English.
  const names = tables.flatMap((file) => codeOf(file).match(/(?<=^export const \w+ = ')[a-z]+_\w+/gm) ?? []);
  expect(names).toContain('mcp_servers');
  const spelt = new RegExp(`(?<!:|(?:tools|features)\\.|'tools', ')\\b(${names.join('|')})\\b`, 'g');
  const others = files.filter((file) => !tables.includes(file));
  expect(others.flatMap((file) => (codeOf(file).match(spelt) ?? []).map((name) => `${file}: ${name}`))).toEqual([]);
});
