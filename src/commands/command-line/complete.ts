import { effortWords, SNAPSHOT_CATALOG } from '../../model/core/catalog.ts';
import { WINDOWS_SANDBOXES } from '../../model/core/config/access.ts';
import { stackOf } from '../../model/core/config/layers.ts';
import { retirementOf } from '../../model/core/config/set.ts';
import { DEFAULT_PERMISSIONS, PERMISSIONS_KEY } from '../../model/core/keys/access.ts';
import { APPROVAL_POLICY, AUTO_REVIEW, RETIRED_POLICIES } from '../../model/core/keys/approval.ts';
import { factsAt } from '../../model/core/keys/facts.ts';
import { DEFAULT_PROVIDER, MODEL_PROVIDER, MODEL_PROVIDERS } from '../../model/core/keys/providers.ts';
import { NO_KEY } from '../../model/core/keys/row.ts';
import { BUILT_IN_PROFILES, SANDBOX_MODES } from '../../model/core/sandbox/policy.ts';
import { allowedWords, alternativesOf, keysAt, shapeAt } from '../../model/core/schema.ts';
import { NONE, PROJECT_EDIT, tickIds } from '../../model/subjects/access/index.ts';
import { TEMPLATES } from '../../model/subjects/profiles/index.ts';
import { BUILT_IN_PROVIDERS, PROVIDER_PRESETS } from '../../model/subjects/providers/index.ts';
import { RULE_SETS } from '../../model/subjects/rules/index.ts';
import { printable } from '../../report/line.ts';
import { loadOverlays, loadSetup } from '../../system/load.ts';
import { currentMachine } from '../../system/machine.ts';
import { stdout } from '../../system/terminal.ts';
import { isTable, namesAt, type TomlTable, valueAt } from '../../toml/values.ts';
import { COMMANDS, type CommandSpec, GLOBAL_FLAGS, helpOf, type Parameter } from './specs.ts';

/** What the user has typed before the word that is being completed. */
interface LinePosition {
  args: string[];
  /** The value of each flag that was given, under the flag's long name. */
  given: Map<string, string | undefined>;
  /** The command typed so far, if any. */
  spec: CommandSpec | undefined;
  /** The flag whose value comes next. */
  pending?: Parameter;
}

/** A word to offer, with a description for the shells that show one. */
type Completion = string | { word: string; help?: string };

/** The words to offer. `file` or `folder` tells the shell to complete a path itself, with its own quoting. */
type CompletionOffer = readonly Completion[] | 'file' | 'folder';

function configFor({ given }: LinePosition): TomlTable {
  const profile = given.get('--profile');
  return stackOf(loadSetup(currentMachine(given.get('-C')), profile), profile).merged;
}

const profileCandidates = (): string[] => [...loadOverlays(currentMachine()).keys()];

/** Offers the models from our built-in list, since asking the installed Codex is too slow for tab completion. */
function modelCandidates(): Completion[] {
  return SNAPSHOT_CATALOG.models.flatMap(({ name, description, listed }) =>
    listed ? { word: name, help: description } : [],
  );
}

function childrenOf(config: TomlTable, path: string[]): string[] {
  const names = new Set([...keysAt(path), ...namesAt(config, path)]);
  return [...names].filter((name) => /^[\w-]+$/.test(name));
}

/** Whether a key takes only a table. `approval_policy` takes a table or a word, so it does not count. */
function isOnlyTable(config: TomlTable, path: string[]): boolean {
  const shape = shapeAt(path);
  return shape && shape.type !== 'any'
    ? alternativesOf(shape).every(({ type }) => type === 'table')
    : isTable(valueAt(config, path));
}

/** Completes the last part of a dotted key. If the only match is a table, the keys inside it are offered. */
function keyCandidates(config: TomlTable, typed: string): Completion[] {
  const parent = typed.split('.').slice(0, -1);
  const found = childrenOf(config, parent).flatMap((name) => {
    const path = [...parent, name];
    const key = path.join('.');
    if (!key.startsWith(typed) || retirementOf(path)) return [];
    const opens = isOnlyTable(config, path) && childrenOf(config, path).length > 0;
    return { word: opens ? `${key}.` : key, help: factsAt(path).label };
  });
  const [only] = found;
  return found.length === 1 && only?.word.endsWith('.') ? keyCandidates(config, only.word) : found;
}

function valueCandidates(config: TomlTable, key: string): CompletionOffer {
  const { options } = factsAt(key.split('.'));
  if (options) return options.map(({ value, label }) => ({ word: String(value), help: label }));
  if (/(^|_|\.)model$/.test(key)) return modelCandidates();
  if (key.endsWith('reasoning_effort')) return effortWords(SNAPSHOT_CATALOG.models);
  if (key === DEFAULT_PERMISSIONS || (key.startsWith(`${PERMISSIONS_KEY}.`) && key.endsWith('.extends')))
    return [...BUILT_IN_PROFILES, ...namesAt(config, [PERMISSIONS_KEY])];
  if (key === MODEL_PROVIDER) return [...BUILT_IN_PROVIDERS, ...namesAt(config, [MODEL_PROVIDERS])];
  const shape = shapeAt(key.split('.')) ?? { type: 'any' };
  if (shape.type === 'path') return 'file';
  const isRetired = (word: string): boolean => key === APPROVAL_POLICY && RETIRED_POLICIES.has(word);
  const switches = alternativesOf(shape).some(({ type }) => type === 'boolean') ? ['true', 'false'] : [];
  return [...allowedWords(shape).filter((word) => !isRetired(word)), ...switches];
}

/** The values of `--permissions`. A built-in profile such as `:workspace` is offered without its colon. */
const PERMISSION_WORDS = [NO_KEY, PROJECT_EDIT, ...BUILT_IN_PROFILES.map((name) => name.slice(1))];

/** The completions for each parameter, keyed by its `completes` field or else by its name, such as `--model`. */
const COMPLETERS: Record<string, (line: LinePosition, typed: string) => CompletionOffer> = {
  key: (line, typed) => keyCandidates(configFor(line), typed),
  value: (line) => valueCandidates(configFor(line), line.args[0] ?? ''),
  profile: profileCandidates,
  template: () => [...profileCandidates(), ...TEMPLATES.map(({ name, summary }) => ({ word: name, help: summary }))],
  '--rules': () => [...RULE_SETS.map(({ id }) => id), NONE],
  '--allow': () => [...tickIds('allow'), NONE],
  '--hide': () => [...tickIds('hide'), NONE],
  '--provider': () => [DEFAULT_PROVIDER, ...PROVIDER_PRESETS.map(({ word }) => word), NO_KEY],
  '--model': modelCandidates,
  '--effort': () => effortWords(SNAPSHOT_CATALOG.models),
  '--approval': () => ['on-request', 'never', AUTO_REVIEW, 'granular', NO_KEY],
  '--permissions': (line) => [...PERMISSION_WORDS, ...namesAt(configFor(line), [PERMISSIONS_KEY])],
  '--sandbox': () => [...SANDBOX_MODES, NO_KEY],
  '--windows-sandbox': () => WINDOWS_SANDBOXES,
  '--deny': () => 'file',
  '<SHELL>': () => ['bash', 'zsh', 'fish', 'powershell'],
};

const HELP: Parameter = { usage: '-h, --help', help: 'show the usage' };
const VERSION: Parameter = { usage: '-V, --version', help: 'print the version' };

const spellings = ({ usage }: Parameter): string[] => usage.split(/,? /).filter((word) => word.startsWith('-'));

const flagName = (flag: Parameter): string => spellings(flag).at(-1) ?? '';

/** The flags that a command takes. With no command, they are the flags of `init`, which runs by default. */
function flagsOf(spec: CommandSpec | undefined): Parameter[] {
  const own = (spec ?? COMMANDS.find(({ name }) => name === 'init'))?.flags ?? [];
  return [...own, ...GLOBAL_FLAGS, HELP, ...(spec ? [] : [VERSION])];
}

function findFlag(spec: CommandSpec | undefined, word: string): Parameter | undefined {
  return flagsOf(spec).find((flag) => spellings(flag).includes(word));
}

const wordOf = ({ name }: CommandSpec): string => name.replace(/.* /, '');

/** The subcommands of a parent such as `profile`, or the top-level commands if `spec` is undefined. */
const commandsUnder = (spec: CommandSpec | undefined): CommandSpec[] =>
  COMMANDS.filter((command) => command.name === `${spec?.name ?? ''} ${wordOf(command)}`.trim());

function advance({ spec, args, given, pending }: LinePosition, word: string): LinePosition {
  if (pending) return { spec, args, given: given.set(flagName(pending), word) };
  if (given.has('--')) return { spec, args: [...args, word], given };
  if (word === '--') return { spec, args, given: given.set(word, undefined) };
  if (!word.startsWith('-')) {
    const named = commandsUnder(spec).find((command) => wordOf(command) === word);
    return named ? { spec: named, args, given } : { spec, args: [...args, word], given };
  }
  const [name = '', value] = word.split(/=(.*)/);
  const flag = findFlag(spec, name);
  if (flag) given.set(flagName(flag), value);
  return { spec, args, given, pending: value === undefined && flag?.usage.includes('<') ? flag : undefined };
}

/** Only words that need no shell quoting are offered, because a name from a config can hold any character. */
const PLAIN_WORD = /^[\w.:=@+/-]+$/;

/** Joins words that Bash has split at `=` or `:`, such as `--model=x` and `:workspace`. */
function rejoined(pieces: readonly string[]): string[] {
  const words: string[] = [];
  for (const [index, piece] of pieces.entries()) {
    const continues = /^=:?$/.test(piece) || /^[=:]+$/.test(pieces[index - 1] ?? '');
    words.push((continues ? (words.pop() ?? '') : '') + piece);
  }
  return words;
}

function flagCandidates({ spec, given }: LinePosition): Completion[] {
  const unspent = flagsOf(spec).filter((flag) => flag.repeats || !given.has(flagName(flag)));
  return unspent.map((flag) => ({ word: flagName(flag), help: helpOf(flag) }));
}

function offerAt(position: LinePosition, typed: string): CompletionOffer {
  const { spec, args, pending, given } = position;
  if (!pending && typed.startsWith('-') && !given.has('--')) return flagCandidates(position);
  const commands = pending || args.length > 0 ? [] : commandsUnder(spec);
  if (commands.length > 0) return commands.map((command) => ({ word: wordOf(command), help: command.summary }));
  const parameter = pending ?? spec?.args?.find(({ usage }, index) => index === args.length || usage.includes('...'));
  if (!parameter) return flagCandidates(position);
  const { usage, completes = usage.replace(/ .*/, '') } = parameter;
  if (/DIR|FILE|PATH/.test(usage)) return usage.includes('DIR') ? 'folder' : 'file';
  return COMPLETERS[completes]?.(position, typed) ?? [];
}

/**
 * Answers a completion script, which passes its shell's name and the words up to the cursor. The first line printed is
 * `file`, `folder` or `words`. After `words`, each line is a word, a tab and a description.
 */
export function printCompletions([shell, ...passed]: readonly string[]): number {
  const words = shell === 'bash' ? rejoined(passed) : passed;
  const current = words.at(-1)?.slice(shell === 'powershell' ? '+'.length : 0) ?? '';
  // Skip a leading `help`, so that the word after it is completed as a command's name.
  const finished = words.slice(words[0] === 'help' && words.length > 1 ? 1 : 0, -1);
  const position = finished.reduce(advance, { spec: undefined, args: [], given: new Map() });
  const [lead = '', flag] = /^(--[\w-]+)=/.exec(current) ?? [];
  const typed = current.slice(lead.length);
  const offer = offerAt(flag ? { ...position, pending: findFlag(position.spec, flag) } : position, typed);
  // Bash replaces only the text after the last `=` or `:`, so cut the earlier text from each completion.
  const kept = shell === 'bash' ? current.replace(/[^=:]*$/, '').length : 0;
  const offered = typeof offer === 'string' ? [] : offer;
  const helpFor = new Map(offered.map((one) => (typeof one === 'string' ? [one, ''] : [one.word, one.help ?? ''])));
  const lines = [...helpFor].flatMap(([word, help]) =>
    word.startsWith(typed) && PLAIN_WORD.test(word) ? `${(lead + word).slice(kept)}\t${printable(help)}` : [],
  );
  stdout.write(`${[typeof offer === 'string' ? offer : 'words', ...lines].join('\n')}\n`);
  return 0;
}
