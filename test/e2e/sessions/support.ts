import * as fs from 'node:fs';
import { expect } from 'vitest';
import { CURRENT, OLDEST } from '../../support/codex.ts';
import { runThrough, WAYS_IN } from '../../support/ways-in.ts';

export const RELEASES = [CURRENT, OLDEST];

export const ROOT_NOTE = 'a note from the root';

/** Lets a session commit, whatever the machine's own git settings are. */
export const GIT_USER = { '.gitconfig': '[user]\nname = test\nemail = test@example.com\n' };

/** Makes a repository with these files committed. */
export function commitFiles(world, repo, files) {
  world.repo(repo);
  for (const [name, text] of Object.entries(files)) world.write(`${repo}/${name}`, text);
  world.git(repo, 'add', '-A');
  world.git(repo, 'commit', '-qm', 'first');
}

export function linkTo(world, name, target) {
  fs.symlinkSync(world.path(target), world.path(name));
}

export const listing = (world, folder = 'app') => fs.readdirSync(world.path(folder), { recursive: true }).sort();

/** Runs `init --yes` with these flags, and returns what it said. */
export function init(world, flags = '', options = {}) {
  const { status, output } = world.run(`init --yes ${flags}`.trim(), options);
  expect(status, output).toBe(0);
  return output;
}

/**
 * Marks a line that may share one command with other lines, since each command costs a start of the sandbox. A line that
 * a rule has to match, or that the proxy may kill, needs a command of its own.
 */
export const shared = (cmd) => ({ cmd, isShared: true });

/** The line, for a test that reads its output. Codex 0.134.0 can lose what a command prints just before it ends. */
export const withWholeOutput = (world, line) => (world.release === OLDEST ? `trap 'sleep 0.3' EXIT; ${line}` : line);

/** One command that runs each named line in a subshell, and prints the names of those that exit with 0. */
export function commandFor(world, lines) {
  const named = lines.map(([name, cmd]) => `(${cmd}) && printf '\\npassed: %s\\n' "${name}"`);
  return withWholeOutput(world, [...named, 'true'].join('; '));
}

/** The names that a run of `commandFor` printed. */
export const passedIn = ({ output }) => [...output.matchAll(/^passed: (.*)$/gm)].map(([, name]) => name);

/**
 * Runs named lines in one session, and resolves to the names of those that pass. A line passes if it exits with 0, and
 * Codex asked about it only if it asked to leave the sandbox.
 */
export async function passing(way, world, lines, options = {}) {
  const names = Object.keys(lines);
  const alone = names.filter((name) => !lines[name].isShared);
  const together = names.filter((name) => lines[name].isShared).map((name) => [name, lines[name].cmd]);
  const commands = [...alone.map((name) => lines[name]), ...(together.length > 0 ? [commandFor(world, together)] : [])];
  const results = await runThrough(way, world, options, commands);
  const passed = results.flatMap((result, index) => {
    if (result.status !== 0 || result.asked !== Boolean(commands[index].escalate)) return [];
    return alone[index] ?? passedIn(result);
  });
  return names.filter((name) => passed.includes(name));
}

/** Expects exactly these lines to pass through each way in. Sandboxes that share a folder disturb each other's start. */
export async function expectInEachWay(world, lines, names, options) {
  for (const way of WAYS_IN) {
    // `codex exec` has nobody to ask.
    const expected = names.filter((name) => way !== 'exec' || !lines[name].escalate);
    expect(await passing(way, world, lines, options), way).toEqual(expected);
  }
}
