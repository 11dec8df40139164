import { expect, test } from 'vitest';
import { parseCommandLine } from '../../src/commands/command-line/parse.ts';

test.each([
  ['rules forbid git push --force', 'put `--` before the command'],
  ['set model', 'For example: `codex-setup set web_search disabled`'],
  ['set model x --force', '`codex-setup set --help`'],
])('`%s` is told what to type', (line, advice) => {
  expect(() => parseCommandLine(line.split(' '))).toThrow(
    expect.objectContaining({ remedy: expect.stringContaining(advice) }),
  );
});

test.each(['init --yes', 'profile add x'])('`%s` refuses both systems of access at once', (command) => {
  expect(() => parseCommandLine(`${command} --permissions workspace --sandbox read-only`.split(' '))).toThrow(
    expect.objectContaining({
      exitCode: 2,
      message: expect.stringMatching(/--sandbox.*cannot be used with.*--permissions/),
    }),
  );
});
