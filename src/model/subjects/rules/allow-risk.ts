import type { SourceFile } from '../../core/config/setup.ts';
import { type Pattern, parsePattern, programName } from './rule.ts';

/** The `gh` commands that only read from GitHub. None has an option that names a local file or a program. */
export const GITHUB_READS = [
  'gh pr view|list|diff|checks|status',
  'gh issue view|list|status',
  'gh run view|list',
  'gh workflow view|list',
  'gh release view|list',
  'gh repo view|list',
  'gh search code|commits|issues|prs|repos',
];

/**
 * The commands that cannot read or write a file or run a program, whatever arguments follow. An allow rule matches only
 * a command's first words, so check every option before you add a command here: `date -f` reads a file, and `yarn
 * --version` runs a script that the project names.
 */
const INERT = 'pwd|whoami|id|uname|nproc|uptime|true|false|echo|sleep|seq|basename|dirname';
const HARMLESS = [INERT, ...GITHUB_READS].map(parsePattern);

function allStartWith(starts: readonly Pattern[], [words, ...rest]: Pattern): boolean {
  if (starts.some(({ length }) => length === 0)) return true;
  if (!words || starts.length === 0) return false;
  const after = (word: string): Pattern[] =>
    starts.flatMap(([first, ...more]) => (first?.includes(word) ? [more] : []));
  return words.every((word) => allStartWith(after(word), rest));
}

/** The warning about an allow rule that is not known to be harmless. It is worded to follow the command's name. */
export const NOT_KNOWN_HARMLESS =
  'would run outside the sandbox with any further arguments, which may let it read, change or run anything that you can';

/** A warning shown with a risky allow rule. Rules match by name, so a rule for `make` allows `./make` too. */
export const MATCHED_BY_NAME = 'Codex also lets out any other program of that name, even one that it wrote.';

/**
 * Returns the `host_executable` lines to add for allowed programs that we know to be harmless. Without such a line, a
 * rule for `pwd` also allows any script `./pwd`. Programs that already have a line are skipped.
 */
export function missingHostExecutables(allowed: readonly Pattern[], files: readonly SourceFile[]): string[] {
  const isPinned = (program: string): boolean =>
    files.some(({ text = '' }) => new RegExp(`^host_executable\\(\\s*(name ?= ?)?["']${program}["']`, 'm').test(text));
  const programs = new Set(allowed.filter(isHarmless).flatMap(([names = []]) => names));
  return [...programs].flatMap((name) => (isPinned(name) ? [] : `host_executable(name="${name}", paths=[])`));
}

/** Whether every command that the pattern matches is known to be harmless outside the sandbox. */
export const isHarmless = (pattern: Pattern): boolean => allStartWith(HARMLESS, pattern);

/** How much an allow rule can let run outside the sandbox: any program at all, or the project's own code. */
const BREADTHS = ['everything', 'project-code'] as const;
type Breadth = (typeof BREADTHS)[number];

/**
 * `doctor` warns if a rule allows one of these commands. `|` separates the alternatives for a word, and `does` is the
 * warning's text after the command's name. An unlisted command may still be risky: only `HARMLESS` ones are safe.
 */
export const WIDE_COMMANDS = {
  everything: {
    does: 'can run any program, or change or send any file',
    remedy: 'That ends the sandbox in all but name. Allow a longer command, or none.',
    commands: `sh|bash|zsh|dash|fish|pwsh|powershell|cmd|wsl|osascript, python|py|node|ruby|perl|php|java|tsx,
      awk|sed|find|xargs, env|exec|command|nice|nohup|time|timeout|sudo|doas, ssh|scp|rsync|curl|wget, cp|mv|rm|tee|tar,
      npx|bunx|uvx|codex|codex-setup, npm exec, pnpm|yarn exec|dlx, deno|uv|poetry|go run, docker|podman run|exec,
      git -c, gh api`,
  },
  'project-code': {
    does: "runs the project's own code, which Codex can edit first",
    remedy: 'Most builds and tests need no rule: give the sandbox what they lack, with `codex-setup prove --fix`.',
    commands: `make|just|mvn|gradle|pnpm|yarn|bun|pytest|jest|vitest, npm test|run|start|install|ci, go test,
      cargo|dotnet|swift build|test|run, pip install`,
  },
};

const LISTED = BREADTHS.flatMap((breadth) =>
  WIDE_COMMANDS[breadth].commands.split(/,\s*/).map((command) => {
    const [programs = [], ...words] = parsePattern(command);
    return { breadth, programs, words };
  }),
);

/** Programs that run a script or tool named in their arguments, as in `node build.js`. That is usually project code. */
const RUNS_WHAT_IT_NAMES = /^(sh|bash|zsh|python|py|node|ruby|perl|php|tsx|npx|bunx|npm|pnpm|yarn|deno|uv|poetry|go)$/;
const WRAPPERS = /^(env|exec|command|nice|nohup|time)$/;
const ONLY_PRINTS = /^(--version|--help)$/;

/** A program's name without its folder, version or extension: `python3.12` becomes `python`. */
const plainName = (word: string): string =>
  programName(word)
    .toLowerCase()
    .replace(/\.(exe|cmd)$/, '')
    .replace(/(?<=[a-z]{2})[\d.]+$/, '');

function breadthFor(word: string, rest: Pattern): Breadth | undefined {
  const program = plainName(word);
  // In `node x.js --help` the flag goes to the script, so only the program's own `--help` or `--version` is harmless.
  const isOwnFlag = rest.length === 1 || !(RUNS_WHAT_IT_NAMES.test(program) || WRAPPERS.test(program));
  if (isOwnFlag && rest.at(-1)?.every((flag) => ONLY_PRINTS.test(flag))) return undefined;
  // A shorter pattern covers longer commands: allowing `git` also allows the risky `git -c`.
  const listed = LISTED.find(
    ({ programs, words }) =>
      programs.includes(program) &&
      words.every((next, index) => rest[index]?.some((one) => next.includes(one)) ?? true),
  );
  if (listed?.breadth !== 'everything') return /^\.\.?[\\/]|^[\w.-]+\//.test(word) ? 'project-code' : listed?.breadth;
  const further = rest.slice(listed.words.length);
  const start = further.findIndex((words) => words.every((one) => !/^-|^\/[cC]$|^\w+=/.test(one)));
  const named = start < 0 ? [] : further.slice(start);
  if (named[0]?.length !== 1) return 'everything';
  if (WRAPPERS.test(program)) return breadthOf(named);
  // Other programs stay risky even with an argument: more arguments can make `curl URL` upload, or `find .` run code.
  if (!RUNS_WHAT_IT_NAMES.test(program)) return 'everything';
  return breadthOf(named) === 'everything' ? 'everything' : 'project-code';
}

/** Only this many words of a pattern are judged, which limits the recursion through wrappers such as `env`. */
const MAX_WORDS = 12;

export function breadthOf([programs = [], ...rest]: Pattern): Breadth | undefined {
  const found = programs.map((program) => breadthFor(program, rest.slice(0, MAX_WORDS)));
  return BREADTHS.find((breadth) => found.includes(breadth));
}
