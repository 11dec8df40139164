import type { Setup } from '../core/config/setup.ts';
import { isWithin, type Machine, pathsOn, resolvePath, shortPath } from '../core/machine.ts';
import type { Behaviour } from '../core/versions.ts';
import {
  breadthOf,
  describePattern,
  isHarmless,
  literalCommands,
  matchesCommand,
  onlyReads,
  patternOf,
  patternsOf,
  programName,
  RULE_SETS,
  splitLine,
} from '../subjects/rules/index.ts';
import type { PastQuestion } from './session-log.ts';

/** Why Codex asked for approval. Prompts are grouped by cause. `words` holds only program names and paths. */
export interface Cause {
  /**
   * `sandbox`: wider sandbox access may let the command run. `outside`: a routine command needs the user's login or a
   * daemon. `risky`: the command should always need approval. `codex`: it touches a `.codex` folder.
   */
  kind: 'sandbox' | 'outside' | 'risky' | 'codex' | 'edit' | 'tool';
  words: string[];
  /** A sample command and its working folder. Set only if the command is short and safe to print and to run again. */
  example?: { words: string[]; folder: string };
  /** The syntax, such as a wildcard or `git -C`, that keeps every command rule from matching this command. */
  obstacle?: string;
}

/** How many words make up a command's name: 3 for `npm run build`, 2 for `git push`. The first match wins. */
const NAME_LENGTHS: [command: RegExp, words: number][] = [
  [/^(gh (?!api)|(aws|az|gcloud) |(npm|pnpm|yarn|bun|uv|poetry|bundle) (run|exec) |docker compose |python3? -m )/, 3],
  [/^(git|gh|npm|pnpm|yarn|bun|npx|bunx|uvx?|poetry|pip3?|cargo|go|dotnet|swift|deno|make|just|mvnw?|gradlew?) /, 2],
  [/^(docker|podman|kubectl|helm|terraform|brew|apt|apt-get|systemctl|gem|bundle|composer|twine) /, 2],
];

/** Programs that must run outside the sandbox, since they need the user's login, a daemon or the `.git` folder. */
const NEEDS_OUTSIDE =
  /^(git|gh|docker|podman|kubectl|helm|terraform|aws|az|gcloud|brew|apt|apt-get|systemctl|psql|mysql)$/;

/** Matches the commands for which we offer an allow rule: `git add`, `git commit`, and reads such as `docker ps`. */
const ROUTINE =
  /^git (add|commit|fetch|ls-remote)$| (status|log|diff|show|ps|logs|images|get|describe|list|view|watch)$/;

/** Matches the names of scripts and tools that should always need approval, such as `deploy.sh`. */
export const SOUNDS_RISKY = /push|deploy|publish|release|merge|migrate|delete|remove|destroy|drop|kill|send|secret/i;

/** Whether a command is a helper, such as `export` or `sort`, that is unlikely to have caused the approval prompt. */
const isIncidental = (words: string[]): boolean =>
  onlyReads(words) || /^(set|export|source|\.|printf|sort|sleep|test|jq)$/.test(words[0] ?? '');

/** Drops git's options before the subcommand, so that `-C dir status` becomes `status`. */
function withoutGitOptions([option = '', ...rest]: string[]): string[] {
  if (/^(-[Cc]|--git-dir|--work-tree)$/.test(option)) return withoutGitOptions(rest.slice(1));
  return option.startsWith('-') ? withoutGitOptions(rest) : [option, ...rest];
}

/** Normalises a command: `timeout 60 /usr/bin/git -C dir status` becomes `git status`. */
function plainCommand([path = '', ...args]: string[]): string[] {
  const program = programName(path);
  const inner = /^(env|time|timeout|nice)$/.test(program) ? args.findIndex((word) => !/^[-\d]|=/.test(word)) : -1;
  if (inner >= 0) return plainCommand(args.slice(inner));
  return [program, ...(program === 'git' ? withoutGitOptions(args) : args)];
}

function nameOf(words: string[]): string[] {
  const [, length = 1] = NAME_LENGTHS.find(([command]) => command.test(`${words.slice(0, 2).join(' ')} `)) ?? [];
  const end = words.findIndex((word, index) => index > 0 && !/^([a-z][\w:.-]{0,30}|-m)$/.test(word));
  return words.slice(0, end < 0 ? length : Math.min(end, length));
}

const CAREFUL = RULE_SETS.filter(({ decision }) => decision !== 'allow').flatMap(patternsOf);

function kindOfCommand(words: string[], name: string[]): Cause['kind'] {
  if (isHarmless(patternOf(name))) return 'outside';
  const isCareful = CAREFUL.some((pattern) => matchesCommand(pattern, words));
  // Also test the second word, to catch a risky script such as `node deploy.js`, whose `name` is only `node`.
  if (isCareful || SOUNDS_RISKY.test(words.slice(0, Math.max(2, name.length)).join(' ').replace(/ -.*/, '')))
    return 'risky';
  if (NEEDS_OUTSIDE.test(name[0] ?? '')) return ROUTINE.test(name.join(' ')) ? 'outside' : 'risky';
  const runsAnything = breadthOf(patternOf(words)) === 'everything' || /^-l?[ce]$/.test(words[1] ?? '');
  // If a read-only command needed approval, it was reading a file that the user hid, so treat it as risky.
  return runsAnything || onlyReads(words) ? 'risky' : 'sandbox';
}

const MAX_EXAMPLE = 60;

/** Whether `words` can be shown as an example: short, exactly as typed in `line`, and with no free text or URL. */
function isPlain(words: string[], line: string): boolean {
  const text = words.join(' ');
  const after = line.split(text)[1];
  const isWhole = after !== undefined && /^ *($|[\n|;&]|\d?>)/.test(after);
  return isWhole && text.length <= MAX_EXAMPLE && describePattern(patternOf(words)) === text && !text.includes('://');
}

function commandCause(line: string, cwd: string, machine: Machine, behaviour: Behaviour): Cause {
  const all = literalCommands(line, behaviour);
  const suspects = all.filter((typed) => !isIncidental(plainCommand(typed)));
  const causes = (suspects.length > 0 ? suspects : all.slice(-1)).map((typed) => {
    const words = nameOf(plainCommand(typed));
    return { typed, words, kind: kindOfCommand(plainCommand(typed), words) };
  });
  // If the line has several commands, pick a `risky` one as the cause, or else a `sandbox` one, or else the last.
  const blamed = (kind: Cause['kind']) => (cause: Cause) => cause.kind === kind;
  const main = causes.find(blamed('risky')) ?? causes.find(blamed('sandbox')) ?? causes.at(-1);
  if (!main) return { kind: 'risky', words: ['sh'] };

  const { typed, words, kind } = main;
  const namesCodex = line.includes(machine.codexHome) || /(^|[\s/\\'"])\.codex\b|\$\{?CODEX_HOME/.test(line);
  if (namesCodex && kind !== 'outside' && !isWithin(machine.platform, machine.codexHome, cwd))
    return { kind: 'codex', words: ['.codex'] };
  const moves = all.slice(0, all.indexOf(typed)).flatMap(([program, to = '']) => (program === 'cd' ? to : []));
  const folder = moves.reduce((from, to) => resolvePath(machine, from, to), cwd);
  const gitOption = words[0] === 'git' && /^-[Cc]$/.test(typed[1] ?? '') ? `\`git ${typed[1]}\`` : undefined;
  const obstacle = splitLine(line, behaviour).commands ? gitOption : 'a variable, wildcard or redirect';
  return { kind, words, obstacle, example: isPlain(typed, line) ? { words: typed, folder } : undefined };
}

export function causeOf(question: PastQuestion, { machine, computer }: Setup, behaviour: Behaviour): Cause {
  if (question.kind === 'command') return commandCause(question.line, question.cwd, machine, behaviour);
  if (question.kind === 'tool') return { kind: 'tool', words: [question.server, question.tool] };
  const { platform, codexHome, home } = machine;
  const { dirname, sep } = pathsOn(platform);
  const [file = question.cwd] = question.paths;
  const checkoutOf = (folder: string): string | undefined => computer?.host.checkoutOf(folder)?.root;
  const project = checkoutOf(question.cwd) ?? question.cwd;
  // Look for `.codex` only below the project's folder, since some apps keep ordinary worktrees in `~/.codex`.
  const inner = (path: string): string => (isWithin(platform, project, path) ? path.slice(project.length) : path);
  const isCodexs = (path: string): boolean =>
    isWithin(platform, codexHome, inner(path)) || inner(path).split(sep).includes('.codex');
  if (question.paths.some(isCodexs)) return { kind: 'codex', words: ['.codex'] };
  const checkout = checkoutOf(dirname(file));
  const folder = inner(file) === file ? (checkout !== home && checkout) || dirname(file) : project;
  return { kind: 'edit', words: ['edit', shortPath(machine, folder)] };
}
