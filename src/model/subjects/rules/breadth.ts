import { type Pattern, programName } from './rule.ts';

/** How much an `allow` hands over beyond the command that it names. */
type Breadth = 'everything' | 'project-code';

/** The commands of each program, since a file can hold thousands of rules to look up. */
function commands(list: string): Map<string, string[][]> {
  const byProgram = new Map<string, string[][]>();
  for (const command of list.split(/,\s*/)) {
    const words = command.split(' ');
    const [program = ''] = words;
    byProgram.set(program, [...(byProgram.get(program) ?? []), words]);
  }
  return byProgram;
}

/** Each runs whatever its further arguments say, or can change or send any file. */
const RUNS_ANYTHING = commands(`sh, bash, zsh, dash, ksh, fish, pwsh, powershell, cmd, wsl, osascript, python, py, pypy,
  node, ruby, perl, php, lua, rscript, java, tsx, ts-node, awk, gawk, sed, find, fd, xargs, env, eval, exec, command, nice,
  nohup, time, timeout, watch, sudo, doas, su, ssh, scp, rsync, nc, socat, cp, mv, rm, ln, tee, dd, tar, busybox, install, chmod,
  vi, vim, nvim, emacs, sqlite, gdb, strace, setsid, stdbuf, flock, script, tmux, screen, parallel, pkexec,
  curl, wget, npx, pnpx, bunx, uvx, npm exec, npm x,
  pnpm exec, pnpm dlx, yarn exec, yarn dlx, bun x, bun -e, deno run, deno eval, uv run, uv tool run, pipx run, poetry run,
  bundle exec, mise exec, nix run, nix-shell, go run, docker run, docker exec, podman run, kubectl exec, git -c, git -C,
  git config, gh api, gh alias, gh extension, codex, codex-setup`);

/** Each runs scripts, tests or build files that Codex can edit first. */
const RUNS_PROJECT_CODE =
  commands(`make, just, task, rake, cmake, ninja, bazel, mvn, gradle, pytest, tox, nox, jest, vitest,
  eslint, playwright, pre-commit, rspec, npm test, npm t, npm run, npm start, npm install, npm i, npm ci, pnpm, yarn, bun,
  deno task, deno test, cargo build, cargo check, cargo clippy, cargo test, cargo run, cargo bench, cargo nextest, go test,
  go generate, pip install, uv sync, poetry install, bundle install, composer, dotnet build, dotnet test, dotnet run,
  swift build, swift test, xcodebuild, mix, docker build, docker compose`);

/** After a script or a tool's name, these run that and no more. It is usually the project's. */
const RUNS_WHAT_IT_NAMES =
  /^(sh|bash|zsh|python|py|node|ruby|perl|php|tsx|ts-node|npx|bunx|npm|pnpm|yarn|bun|deno|uv|poetry|bundle|go)$/;
const WRAPPERS = /^(env|exec|command|nice|nohup|time|sudo|doas)$/;
const AS_ROOT = /^(sudo|doas)$/;
const ONLY_PRINTS = /^(--version|--help)$/;
const READS_GIT_CONFIG = /^(--get(-all|-regexp)?|--list|-l|get|list)$/;

/** `python3.12` and `Node.exe` are `python` and `node`. */
const plainName = (word: string): string =>
  programName(word)
    .toLowerCase()
    .replace(/\.(exe|cmd)$/, '')
    .replace(/(?<=[a-z]{2})[\d.]+$/, '');

function breadthFor(word: string, rest: Pattern): Breadth | undefined {
  const program = plainName(word);
  // After a script or another command, the flag would be theirs.
  const isOwnFlag = rest.length === 1 || !(RUNS_WHAT_IT_NAMES.test(program) || WRAPPERS.test(program));
  if (isOwnFlag && rest.at(-1)?.every((flag) => ONLY_PRINTS.test(flag))) return undefined;
  if (program === 'git' && rest[0]?.join() === 'config' && rest[1]?.every((word) => READS_GIT_CONFIG.test(word)))
    return undefined;
  // A pattern that stops short of a listed command, as bare `git` does, allows that command too.
  const reaches = ([, ...words]: string[]): boolean =>
    words.every((next, index) => rest[index]?.includes(next) ?? true);
  const open = RUNS_ANYTHING.get(program)?.find(reaches);
  if (!open)
    return RUNS_PROJECT_CODE.get(program)?.some(reaches) || /^\.\.?[\\/]|^[\w.-]+\//.test(word)
      ? 'project-code'
      : undefined;
  const further = rest.slice(open.length - 1);
  const start = further.findIndex((words) => words.every((one) => !/^-|^\/[cC]$|^\w+=/.test(one)));
  const named = start < 0 ? [] : further.slice(start);
  if (named[0]?.length !== 1 || AS_ROOT.test(program)) return 'everything';
  if (WRAPPERS.test(program)) return breadthOf(named);
  if (program === 'git' && open[1] === '-C') return breadthFor('git', named.slice(1));
  // Further arguments can still make `curl URL` upload a file, and `find .` run a program.
  if (!RUNS_WHAT_IT_NAMES.test(program)) return 'everything';
  return breadthOf(named) === 'everything' ? 'everything' : 'project-code';
}

/** Wrappers nest, and no real command has more than a few. */
const MAX_WORDS = 12;

export function breadthOf([programs = [], ...rest]: Pattern): Breadth | undefined {
  const found = programs.map((program) => breadthFor(program, rest.slice(0, MAX_WORDS)));
  return found.includes('everything') ? 'everything' : found.find(Boolean);
}

/** The pattern with only those programs that hand over this much. */
export function partWith(breadth: Breadth, [programs = [], ...rest]: Pattern): Pattern {
  return [programs.filter((program) => breadthOf([[program], ...rest]) === breadth), ...rest];
}

export const BREADTH_WORDS: Record<Breadth, string> = {
  everything: 'can run any program, or change or send any file',
  'project-code': "runs the project's own code, which Codex can edit first",
};

export const TRY_THE_SANDBOX =
  'Most builds and tests need no rule: give the sandbox what they lack, with `codex-setup`.';
