import { expect, test } from 'vitest';
import { COMMANDS, HELP_GROUPS } from '../../src/commands/command-line/specs.ts';
import { makeWorld } from '../support/world.ts';

test('--help lists each command under its group, with the wizard first', () => {
  const sections = makeWorld({ codex: null }).run('--help').stdout.split('\n\n');
  const listed = sections
    .filter((section) => Object.keys(HELP_GROUPS).some((heading) => section.startsWith(heading)))
    .flatMap((section) => section.match(/(?<=^ {2})\w+/gm).map((name) => `${section.split('\n')[0]} ${name}`));
  const headingOf = (name) => Object.keys(HELP_GROUPS).find((heading) => HELP_GROUPS[heading].includes(name));
  const expected = COMMANDS.flatMap(({ name }) => (name.includes(' ') ? [] : `${headingOf(name)} ${name}`));
  expect(listed[0]).toBe('Set up Codex: init');
  expect(listed.toSorted()).toEqual([...expected, 'Other commands: help'].sort());
});
