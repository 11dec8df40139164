import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMANDS } from '../src/commands/command-line/specs.ts';
import { CLI, cacheFor, makeWorld } from './support/world.ts';

const ROOT = join(import.meta.dirname, '..');
const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];
const textOf = (page) => readFileSync(join(ROOT, page), 'utf8');

/** The lines of a page's shell blocks that need nothing but codex-setup. */
function commandsOf(page) {
  const blocks = [...textOf(page).matchAll(/^```sh\n([\s\S]*?)^```/gm)];
  return blocks
    .flatMap(([, block]) => block.split('\n'))
    .filter((line) => /(^|\| )codex-setup /.test(line) && !line.includes('chezmoi'));
}

function expectToRunInOrder(commands) {
  const world = makeWorld({ config: '', files: { 'app/package.json': '{ "scripts": { "test": "node -e 0" } }' } });
  symlinkSync(join(dirname(process.execPath), 'npm'), join(world.bin, 'npm'));
  symlinkSync(CLI, join(world.bin, 'codex-setup'));
  for (const command of commands) {
    const env = cacheFor(/codex-setup (\S*)/.exec(command).slice(1), world.env);
    const { status, output } = world.exec('sh', ['-c', command], { env });
    expect(status, `${command}\n${output}`).toBe(0);
  }
}

// The recipe for a team takes several homes, and has a test of its own.
test.each(PAGES.filter((page) => commandsOf(page).length > 0 && page !== 'docs/teams.md'))(
  'the commands in %s run',
  (page) => {
    expectToRunInOrder(commandsOf(page));
  },
);

test('the examples in --help run', () => {
  expectToRunInOrder(COMMANDS.flatMap(({ examples }) => examples.map((example) => `codex-setup ${example}`)));
});

test.each(COMMANDS)('$name is in the manual, and its help has an example and fits 80 columns', ({ name }) => {
  const { stdout } = makeWorld({ codex: null }).run(`${name} --help`);
  expect(stdout).toContain(`Examples:\n  codex-setup ${name}`);
  expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
  expect(PAGES.map(textOf).join()).toContain(`codex-setup ${name}`);
});

const anchorsOf = (page) =>
  [...textOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('every link between the pages leads somewhere', () => {
  const broken = PAGES.flatMap((page) =>
    [...textOf(page).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      const exists = existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor));
      return exists ? [] : `${page} ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
