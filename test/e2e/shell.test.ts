import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { plainText } from '../../src/report/line.ts';
import { shellCommand } from '../../src/report/shell.ts';

const anyText = fc.string({
  unit: fc.constantFrom(...'ab \'"\\$`!*;\n\t\x1b\x9b\u202e文🎉', 'e\u0301'),
  maxLength: 60,
});

test("users' text reaches a shell as it was, and a terminal with no control character", () => {
  const words = fc.sample(anyText, { seed: 7, numRuns: 200 });
  const command = shellCommand(['printf', '%s\\0', ...words]);
  expect(plainText(command)).toBe(command);
  const printed = execFileSync('bash', ['-c', command], {
    encoding: 'utf8',
    env: { ...process.env, LC_ALL: 'C.UTF-8' },
  });
  expect(printed.split('\0').slice(0, -1)).toEqual(words);
});
