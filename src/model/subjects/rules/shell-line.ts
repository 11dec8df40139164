import moo, { type Lexer, type Token } from 'moo';
import { isTable } from '../../../toml/values.ts';
import { askedAbout } from '../../core/config/approval.ts';
import type { Resolution } from '../../core/config/resolve.ts';
import { SANDBOX_APPROVAL } from '../../core/keys/approval.ts';
import { ALLOW_LOGIN_SHELL } from '../../core/keys/environment.ts';
import type { Behaviour } from '../../core/versions.ts';
import { isHarmless } from './allow-risk.ts';
import { rulesInEffect, voidsAllows } from './files.ts';
import { type Decision, matchingRules, programName, type Rule, strictestRule } from './rule.ts';

const TOKENS: moo.Rules = {
  gap: { match: /[ \t\r]+|\\\n/, lineBreaks: true },
  comment: /#.*/,
  redirect: /\d*(?:<<<|<<-?|>>|>\||[<>]&?)|&>>?/,
  /** The operators at which Codex splits a line into commands. */
  joint: { match: /&&|\|\||\|(?!&)|;(?![;&])|\n/, lineBreaks: true },
  otherJoint: /\|&|;[;&]+|&/,
  bracket: /[()`]/,
  word: { match: /(?:'[^']*'|"(?:[^"\\]|\\[\s\S])*"|\\[^\n]|[^ \t\r\n'"\\&|;<>()`])+/, lineBreaks: true },
  /** A quote that is never closed. */
  stray: { match: /[\s\S]+/, lineBreaks: true },
};

let lexer: Lexer | undefined;

function shellTokens(line: string): Token[] {
  lexer ??= moo.compile(TOKENS);
  return [...lexer.reset(line)].filter(({ type }) => type !== 'gap');
}

const HERE_DOCUMENT = /(?<!<)<<-? *(['"]?)(\w+)\1(.*)\n([\s\S]*?)^\t*\2$/gm;
const KEYWORD = /^(if|then|elif|else|while|until|do|!|\{)$/;

/** Replaces the body of each here-document with the commands substituted in it, such as `date` for `$(date)`. */
function withoutHereDocuments(line: string): string {
  return line.replace(HERE_DOCUMENT, (_, quote: string, mark: string, rest: string, body: string) =>
    [`<<${mark}${rest}`, ...(quote ? [] : substitutionsIn(body))].join('\n'),
  );
}

/** The commands inside `$(…)` and backticks. Nesting is not tracked: each ends at the first closing character. */
function substitutionsIn(text: string): string[] {
  const found = text.replace(/\\[\s\S]/g, '').matchAll(/\$\(([^)]*)|`([^`]*)`?/g);
  return [...found].map(([, inBrackets, inBackticks = '']) => inBrackets ?? inBackticks);
}

/** The words of every command in a line, still quoted, including commands in brackets and substitutions. */
function everyCommand(line: string): string[][] {
  const commands: string[][] = [];
  /** The enclosing commands, such as `echo` in `echo $(date)`. Each continues after its `closing` bracket. */
  const outer: { words: string[]; closing: string }[] = [];
  let words: string[] = [];
  let previous: Token | undefined;
  const end = (next: string[] = []): void => {
    if (words.length > 0) commands.push(words);
    words = next;
  };
  for (const token of shellTokens(withoutHereDocuments(line))) {
    const { type, text } = token;
    if (type === 'word') {
      const quoted = text.match(/'[^']*'|"(?:[^"\\]|\\[\s\S])*"/g)?.filter((piece) => piece.startsWith('"')) ?? [];
      commands.push(...quoted.flatMap((piece) => substitutionsIn(piece.slice(1, -1))).flatMap(everyCommand));
      const isLead = words.length === 0 && (KEYWORD.test(text) || /^\w+=/.test(text));
      if (!isLead && previous?.type !== 'redirect') words.push(text);
    } else if (text === outer.at(-1)?.closing) {
      const waiting = outer.pop()?.words;
      // `name()` defines a function, so `name` is not a command here.
      end(previous?.text === '(' ? [] : waiting);
    } else if (text === '(' || text === '`') {
      outer.push({ words, closing: text === '(' ? ')' : text });
      words = [];
    } else if (type !== 'redirect') end();
    previous = token;
  }
  end();
  return commands;
}

/** A shell line as Codex matches it against rules. */
interface SplitLine {
  /** The words of each command. Undefined when Codex does not split the line. */
  commands?: string[][];
  /** The word or operator that keeps Codex from splitting the line. */
  obstacle?: string;
  /** Set if the line is one command with a here-document. Older Codex releases match rules against that command. */
  hasHereDocument?: true;
}

/** Matches one piece of a shell word: a quoted string, a run of unquoted characters, or any single character. */
const PIECE = /'[^']*'|"(?:[^"\\]|\\[\s\S])*"|(?:[^'"\\]|\\[\s\S])+|[\s\S]/g;
/** Matches a first word that cannot name a program for Codex: a quoted word, an assignment, a number or a keyword. */
const NO_PROGRAM =
  /['"{}[\]]|^[A-Za-z_]\w*\+?=|^(-?\d+|!|export|declare|typeset|readonly|local|unset|unsetenv|if|for|while|until|case|select|function)$/;

function literalPiece(piece: string, { splitsOnlyLiterals }: Behaviour): string | undefined {
  if (piece.startsWith("'")) return piece.slice(1, -1);
  const isQuoted = piece.startsWith('"');
  if (/[$`]/.test(piece.replace(/\\[\s\S]/g, ''))) return undefined;
  if (isQuoted) return splitsOnlyLiterals && /\\[$`"\\\n]/.test(piece) ? undefined : piece.slice(1, -1);
  const expands = splitsOnlyLiterals ? /^=|[{}*?[\]\\~^#]/ : /\{\d+\.\.\d+\}/;
  return expands.test(piece) ? undefined : piece;
}

/** A shell word without its quotes, as Codex reads it. Undefined if a shell might expand the word. */
function literalWord(text: string, behaviour: Behaviour): string | undefined {
  const pieces = (text.match(PIECE) ?? []).map((piece) => literalPiece(piece, behaviour));
  const word = pieces.join('');
  const isOdd = pieces.includes(undefined) || /^(==|=~)$/.test(text) || (word === '' && pieces.length > 1);
  return isOdd ? undefined : word;
}

function splitPlainLine(line: string, behaviour: Behaviour): SplitLine {
  const commands: string[][] = [];
  let words: string[] = [];
  /** An operator such as `&&` that still needs a command after it. */
  let waiting: string | undefined;
  for (const { type, text } of shellTokens(line)) {
    if (type === 'joint') {
      if (words.length === 0 && text !== '\n') return { obstacle: text };
      if (words.length > 0) waiting = text === ';' || text === '\n' ? undefined : text;
      words = [];
      continue;
    }
    const word = type === 'word' ? literalWord(text, behaviour) : undefined;
    if (word === undefined || (words.length === 0 && NO_PROGRAM.test(text))) return { obstacle: text };
    if (words.length === 0) commands.push(words);
    words.push(word);
    waiting = undefined;
  }
  return waiting || commands.length === 0 ? { obstacle: waiting } : { commands };
}

/**
 * Splits a line into commands as Codex does. Codex splits a line only if it consists of plain or quoted words, joined
 * by `&&`, `||`, `;`, `|` or line breaks.
 */
export function splitLine(line: string, behaviour: Behaviour): SplitLine {
  if (behaviour.splitsOnlyLiterals) return splitPlainLine(line, behaviour);
  // Older Codex releases also accept a single unquoted command that is followed by a here-document.
  const [, command = ''] = /^([^'"$`{}[\]<\n]+)<<\w+\s*$/.exec(withoutHereDocuments(line)) ?? [];
  const { commands } = splitPlainLine(command, behaviour);
  return commands?.length === 1 ? { commands, hasHereDocument: true } : splitPlainLine(line, behaviour);
}

/** Lists every command in a line, even nested ones, and leaves out the words that a shell would expand. */
export function literalCommands(line: string, behaviour: Behaviour): string[][] {
  return everyCommand(line).flatMap((command) => {
    const [name, ...args] = command.map((text) => literalWord(text, behaviour));
    return name === undefined ? [] : [[name, ...args.filter((word) => word !== undefined)]];
  });
}

/** The LINE of a command `bash -c LINE`, or undefined for any other command. */
function scriptOf([shell = '', flag = '', script, ...rest]: readonly string[]): string | undefined {
  return /^(ba|z)?sh$/.test(programName(shell)) && /^-l?c$/.test(flag) && rest.length === 0 ? script : undefined;
}

/** The limit on nested wrappers such as `sudo`, `env` or `sh -c`. Codex treats a deeper command as dangerous. */
const MAX_WRAPPERS = 8;

function hasForcedRm(command: readonly string[], behaviour: Behaviour, depth: number): boolean {
  const [program = '', ...args] = command;
  const inside = (inner: readonly string[]): boolean =>
    depth >= MAX_WRAPPERS || hasForcedRm(inner, behaviour, depth + 1);
  const name = programName(program);
  const end = args.indexOf('--');
  if (name === 'rm') return args.slice(0, end < 0 ? undefined : end).some((arg) => /^--force$|^-(?!-).*f/s.test(arg));
  if (name === 'sudo') return inside(args);
  if (name === 'env') {
    const start = args.findIndex((arg) => !/^(-i|--ignore-environment)$|^[^-=][^=]*=/.test(arg));
    return start >= 0 && inside(args.slice(start === end ? start + 1 : start));
  }
  const script = name === 'trap' ? args[end === 0 ? 1 : 0] : scriptOf(command);
  return script !== undefined && literalCommands(script, behaviour).some(inside);
}

const startsWithForcedRm = ([program, ...args]: readonly string[]): boolean =>
  program === 'sudo' ? startsWithForcedRm(args) : program === 'rm' && /^-r?f$/.test(args[0] ?? '');

/** The commands inside `bash -c LINE`, if Codex can split that line, or else the command itself. */
function innerCommands(command: readonly string[], behaviour: Behaviour): readonly (readonly string[])[] {
  const script = scriptOf(command);
  const { commands, hasHereDocument } = script === undefined ? {} : splitLine(script, behaviour);
  return commands && !hasHereDocument ? commands : [command];
}

/** Whether a command is a forced `rm`, which is the only command that Codex asks about when no rule matches. */
function isDangerous(command: readonly string[], behaviour: Behaviour): boolean {
  if (behaviour.findsEveryForcedRm) return hasForcedRm(command, behaviour, 0);
  return innerCommands(command, behaviour).some(startsWithForcedRm);
}

const ONLY_READS =
  /^(cat|cd|cut|echo|expr|false|grep|head|id|ls|nl|numfmt|paste|pwd|rev|seq|stat|tac|tail|tr|true|uname|uniq|wc|which|whoami)$/;
/** Programs that only read, unless an argument matches the program's pattern here. */
const WRITES_WITH = new Map([
  ['base64', /^(-o|--output(=|$))/],
  ['find', /^-(exec|execdir|ok|okdir|delete|fls|fprint|fprint0|fprintf)$/],
  ['rg', /^(--(pre|hostname-bin)(=|$)|--search-zip$|-z$)/],
]);
const GIT_WRITES = /^--(output|exec)(=|$)|^--(ext-diff|textconv)$/;
const GIT_LISTS_BRANCHES = /^(--list|-l|--show-current|-a|--all|-r|--remotes|-vv?|--verbose|--format=.*)$/;

export function onlyReads([program = '', ...args]: readonly string[]): boolean {
  const name = programName(program);
  if (name === 'sed') return args.length <= 3 && args[0] === '-n' && /^(\d+,)?\d+p$/.test(args[1] ?? '');
  if (name === 'git') {
    const [verb = '', ...rest] = args[0] === '--no-pager' ? args.slice(1) : args;
    if (verb === 'branch') return rest.every((arg) => GIT_LISTS_BRANCHES.test(arg));
    return /^(status|log|diff|show)$/.test(verb) && !rest.some((arg) => GIT_WRITES.test(arg));
  }
  const writes = WRITES_WITH.get(name);
  return writes ? !args.some((arg) => writes.test(arg)) : ONLY_READS.test(name);
}

type OutcomeCause =
  | 'rule'
  /** Rules allow the whole line, but Codex keeps it in the sandbox because the sandbox denies some path. */
  | 'voided'
  /** Only some commands of the line are allowed, and a line leaves the sandbox only if all are. */
  | 'partly-allowed'
  | 'dangerous'
  | 'untrusted'
  | 'no-rule';

/** What Codex does with a shell line (run, ask or refuse) when the model requests no extra access. */
export interface RuleOutcome {
  /** `none` means that the line runs without a question, with the same access as any other command. */
  decision: Decision | 'none';
  /** Whether the line would run inside the sandbox. */
  sandboxed: boolean;
  cause: OutcomeCause;
  rule?: Rule;
  /** Codex would ask about the line, but the approval policy allows no such question, so the line is refused. */
  cannotAsk?: boolean;
  /** The commands of the line, each with the rule that decides it, if any rule matches. */
  parts: { words: string[]; rule?: Rule }[];
  obstacle: SplitLine['obstacle'];
}

/** Splits a shell line into commands for rule matching. If Codex cannot split it, the result is `bash -lc LINE`. */
export function readShellLine(line: string, shell: string, { merged }: Resolution, behaviour: Behaviour) {
  const split = splitLine(line, behaviour);
  return { ...split, commands: split.commands ?? [[shell, merged[ALLOW_LOGIN_SHELL] === false ? '-c' : '-lc', line]] };
}

export function outcomeOfLine(
  { commands, obstacle, hasHereDocument }: ReturnType<typeof readShellLine>,
  ruleFor: (words: string[], index: number) => Rule | undefined,
  resolution: Resolution,
  behaviour: Behaviour,
): RuleOutcome {
  const { policy } = resolution.approval;
  const parts = commands.map((words, index) => ({ words, rule: ruleFor(words, index) }));
  const line = { parts, obstacle, sandboxed: resolution.access.sandboxed };
  const asks = (kind: string): boolean => askedAbout(policy).some(({ key }) => key === kind);
  const question = (cause: OutcomeCause, canAsk: boolean): RuleOutcome =>
    canAsk ? { ...line, cause, decision: 'prompt' } : { ...line, cause, decision: 'forbidden', cannotAsk: true };
  const rule = strictestRule(parts.flatMap((part) => part.rule ?? []));
  if (rule?.decision === 'forbidden') return { ...line, decision: 'forbidden', cause: 'rule', rule };
  if (rule?.decision === 'prompt') return { ...question('rule', asks('rules')), rule };

  const unmatched = parts.flatMap((part) => (part.rule ? [] : [part.words]));
  const isUnguarded = !behaviour.findsEveryForcedRm && policy === 'never' && !line.sandboxed;
  if (!isUnguarded && unmatched.some((words) => isDangerous(words, behaviour)))
    return question('dangerous', asks(SANDBOX_APPROVAL) || (isTable(policy) && behaviour.alwaysAsksAboutDanger));
  // In an untrusted project, older releases run read-only commands without asking. Newer releases always ask.
  const isSafe = (words: string[]): boolean =>
    !behaviour.trustsNoCommand && !hasHereDocument && innerCommands(words, behaviour).every(onlyReads);
  if (policy === 'untrusted' && !unmatched.every(isSafe)) return question('untrusted', true);
  if (unmatched.length > 0) return { ...line, decision: 'none', cause: rule ? 'partly-allowed' : 'no-rule' };
  const isVoided = voidsAllows(resolution, behaviour);
  return { ...line, decision: 'allow', sandboxed: isVoided, cause: isVoided ? 'voided' : 'rule', rule };
}

/** Predicts what Codex does with a line, without running Codex. Rules that a file computes are not considered. */
export function estimatedOutcome(text: string, resolution: Resolution, behaviour: Behaviour): RuleOutcome {
  const ruleFor = (words: string[]): Rule | undefined => {
    // Our rule for a harmless program such as `pwd` is pinned to the installed program by a `host_executable` line.
    // A command written as a path, such as `./pwd`, may be another program, so that rule is skipped for it.
    const isPath = words[0] !== programName(words[0] ?? '');
    const matching = matchingRules(rulesInEffect(resolution).working, words);
    return strictestRule(matching.filter(({ pattern }) => !(isPath && isHarmless(pattern))));
  };
  return outcomeOfLine(readShellLine(text, 'bash', resolution, behaviour), ruleFor, resolution, behaviour);
}
