import { expect, test } from 'vitest';
import { parseCommandLine } from '../../src/commands/command-line.ts';
import { invocationWithoutFlags } from '../../src/commands/invocation.ts';
import { COMMANDS } from '../../src/commands/specs.ts';

function parsed(argv) {
  try {
    return parseCommandLine(argv);
  } catch {
    return undefined;
  }
}

test('a command line with no flag means the same with the parser and without it', () => {
  const endings = [[], ['a'], ['help'], ['list', ''], ['a', 'get', 'c']];
  const lines = COMMANDS.filter(({ load }) => load).flatMap(({ name }) =>
    endings.map((ending) => [...name.split(' '), ...ending]),
  );
  for (const argv of [[], ['nope'], ...lines]) expect(invocationWithoutFlags(argv), argv.join()).toEqual(parsed(argv));
});

test.each([
  ['rules forbid git push --force', 'put `--` before the command'],
  ['set model', 'For example: `codex-setup set web_search disabled`'],
  ['set model x --force', '`codex-setup set --help`'],
])('`%s` is told what to type', (line, advice) => {
  expect(() => parseCommandLine(line.split(' '))).toThrow(
    expect.objectContaining({ remedy: expect.stringContaining(advice) }),
  );
});
