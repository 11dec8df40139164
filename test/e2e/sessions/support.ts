import * as fs from 'node:fs';
import { CURRENT, OLDEST } from '../../support/codex.ts';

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
