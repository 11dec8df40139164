import * as fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PWSH } from '../../scripts/windows/places.ts';
import { shellCommand, shellSequence } from '../../src/report/shell.ts';
import { CLI, makeWorld } from '../support/world.ts';
import { makeWindows } from './world.ts';

const ECHO = 'require("node:fs").appendFileSync("words", JSON.stringify(process.argv.slice(2)) + "\\n")';
const USUAL = [
  '**/*.pem',
  ':workspace',
  '--',
  '--model=a.b',
  '-p',
  '1.10',
  '',
  '~/a b',
  'C:\\a b\\',
  '["a b", "c"]',
  '%PATH%',
];

function wordsWith(signs) {
  const text = fc.string({ unit: fc.constantFrom(...'a1 -.:\'"\\$`!*;&|<>^%(){},@#=', ...signs), maxLength: 12 });
  return [...USUAL, ...fc.sample(text, { seed: 7, numRuns: 150 })];
}

const echoed = (world) =>
  world
    .read('app/words')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

function powerShell(world, script) {
  world.write('app/script.ps1', script);
  const env = { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' };
  return world.exec(PWSH, ['-NoProfile', '-NonInteractive', '-File', 'script.ps1'], { env });
}

test('a printed command reaches a program through cmd as it was', async () => {
  // A batch file reads `%` in a way of its own, so each line is given to cmd as if typed.
  const typeInCmd = `
    for (const line of JSON.parse(require('node:fs').readFileSync('lines', 'utf8')))
      require('node:child_process').execSync(line)`;
  const words = wordsWith('文');
  const lines = [
    shellSequence(
      [words.slice(0, 80), words.slice(80)].map((some) => shellCommand(['node', 'echo.cjs', ...some], 'cmd')),
      'cmd',
    ),
  ];
  const world = makeWindows({
    files: { 'app/echo.cjs': ECHO, 'app/type.cjs': typeInCmd, 'app/lines': JSON.stringify(lines) },
  });
  expect(await world.exec('node', ['type.cjs'])).toMatchObject({ status: 0 });
  expect(echoed(world).flat()).toEqual(words);
});

test('a pattern that kept its single quotes in cmd is refused', async () => {
  const world = makeWindows({ files: { 'app/paste.cmd': "@codex-setup init --yes --deny '**/*.pem'\r\n" } });
  expect((await world.exec('cmd', ['/c', 'paste.cmd'])).stderr).toContain('In cmd, put a pattern in double quotes');
  expect(world.read()).toBeUndefined();
});

// `Legacy` is how PowerShell 7 imitates 5.1. npm starts a program through a script such as this `relay.ps1`.
test.each([
  ['pwsh', 'Standard'],
  ['powershell', 'Legacy'],
])('a printed command reaches a program through %s as it was, and a failure stops the rest', (shell, passing) => {
  const world = makeWorld({
    files: { 'app/echo.cjs': ECHO, 'app/relay.ps1': '& node echo.cjs $args; exit $LASTEXITCODE' },
  });
  // Only on Linux does PowerShell expand these for a program.
  const words = wordsWith('文‘“\n\x1b').filter((word) => !/^(~|\*+$)/.test(word));
  const commands = [['./relay.ps1', ...words], ['false'], ['./relay.ps1', 'never']];
  const line = shellSequence(
    commands.map((command) => shellCommand(command, shell)),
    shell,
  );
  expect(powerShell(world, `$PSNativeCommandArgumentPassing = '${passing}'\n${line}`).stderr).toBe('');
  expect(echoed(world)).toEqual([words]);
});

test.each(['Standard', 'Legacy'])('completion works in PowerShell, with %s arguments', (passing) => {
  const world = makeWorld({
    files: { '.codex/audit.config.toml': '', '.codex/$(touch ran).config.toml': '', 'app/team.toml': '' },
  });
  fs.symlinkSync(CLI, `${world.bin}/codex-setup`);
  const offers = {
    'profile ren': 'rename',
    'explain --prof': '--profile',
    "-C '.' explain -p ": 'audit',
    'init --effort=xh': '--effort=xhigh',
    'set history.p': 'history.persistence',
    'set default_permissions :wo': ':workspace',
    'set features.hooks ': 'true false',
    'apply te': './team.toml',
  };
  const script = [
    `$PSNativeCommandArgumentPassing = '${passing}'`,
    'codex-setup completion powershell | Out-String | Invoke-Expression',
    ...Object.keys(offers).map(
      (typed) => `"$((TabExpansion2 "codex-setup ${typed}").CompletionMatches.CompletionText)"`,
    ),
  ];
  expect(powerShell(world, script.join('\n')).output.trimEnd().split('\n')).toEqual(Object.values(offers));
});
