import { UsageFailure } from '../../../core/failure.ts';
import { type Machine, shortPath } from '../../../core/machine.ts';
import { isGlob, type PathRule, rulesNotIn } from '../../../core/sandbox/policy.ts';
import { ENV_FILES_TICK, envRulesIn } from './env-files.ts';
import { denyRule, missingFrom, ruleChanges, rulesAt, type Tick, type TickSite } from './tick.ts';

/** Whether a deny rule stops folders from being renamed. macOS locks every folder that could hold a matching file. */
export function locksFolders({ platform }: Machine, { path, inRoots }: PathRule): boolean {
  const folders = path
    .replace(/\/\*\*$/, '')
    .split('/')
    .slice(0, -1);
  return platform === 'darwin' && inRoots && folders.some((name) => /[*?]/.test(name));
}

export const LOCK_REMEDY = 'Give one pattern for each folder, as in ./*.pem and certs/*.pem.';

/** Deny patterns that we refuse, each with a remedy. Codex accepts them, but they hide nothing or break commands. */
const TRAPS: [spelling: RegExp, remedy: string][] = [
  [/^[./]?$|(^|[\\/])\.\.([\\/]|$)/, 'Give a path inside the project, or an absolute one, without "..".'],
  [/^\/[^/]*[*?[]/, 'Codex would search the whole disk. Start in the project (**/*.pem) or a folder (~/keys/*).'],
  [/^(\$|%\w+%)/, 'Codex does not expand variables. Write ~ for your home folder.'],
  [/^'|'$/, 'The quote would become part of the name. In cmd, put a pattern in double quotes.'],
  [/[{}]/, 'Give one pattern for each name in the braces.'],
];

/** Turns a `--deny` value into paths. Globs match only files, so a glob for folders gets a copy ending in `/**`. */
export function deniedPaths(typed: string, machine: Machine): string[] {
  // Turn the home folder back into `~` after the shell expanded it, so that the file works for other people.
  const plain = shortPath(machine, typed)
    .replace(/^(\.\/+)+/, '')
    .replace(/(?<=.)\/+$/, '');
  const trap = TRAPS.find(([spelling]) => spelling.test(plain));
  if (trap) throw new UsageFailure(`"${typed}" cannot be denied.`, trap[1]);
  // As in .gitignore, a pattern with no folder in it counts at any depth.
  const path = isGlob(plain) && /^[^/]+\/*$/.test(typed) && !plain.includes('**') ? `**/${plain}` : plain;
  if (locksFolders(machine, denyRule(path))) {
    const cost = 'no folder that could hold a match could be removed or renamed';
    throw new UsageFailure(`"${typed}" cannot be denied on macOS: ${cost}.`, LOCK_REMEDY);
  }
  const mayBeFolder = typed.endsWith('/') || !isGlob(path.split('/').at(-1) ?? '');
  return isGlob(path) && mayBeFolder ? [path, `${path}/**`] : [path];
}

/** Spells a denied path for `--deny`. `*.pem` becomes `./*.pem`, since `--deny '*.pem'` would match at any depth. */
export const asTyped = (path: string): string => (isGlob(path) && !/\/|\*\*/.test(path) ? `./${path}` : path);

/** The paths that the file's permission profile denies, other than those of `--hide env-files`. */
function deniedIn(site: TickSite): string[] {
  const rules = rulesNotIn(envRulesIn(site), rulesAt(site));
  return rules.flatMap(({ path, grant }) => (grant === 'deny' ? path : []));
}

export const DENIED_TICK: Tick = {
  flag: 'deny',
  label: 'Hide paths that I name',
  means: 'Commands cannot read these files and folders.',
  cost: ENV_FILES_TICK.cost,
  needs: 'profile',
  list: {
    title: 'Which paths should commands be unable to read?',
    example: '~/.ssh',
    more: 'secrets, certs/*.pem',
    read: (typed, { setup }) => deniedPaths(typed, setup.machine),
  },
  read: deniedIn,
  write: (site, paths) => {
    const present = deniedIn(site);
    return ruleChanges(site, missingFrom(present, paths).map(denyRule), missingFrom(paths, present).map(denyRule));
  },
};
