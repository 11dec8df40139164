import { COMMANDS, type CommandSpec, GLOBAL_FLAGS, type Parameter } from '../specs.ts';

/** What the finished words of a command line have said. */
export interface LinePosition {
  /** Undefined until a command is named. */
  spec: CommandSpec | undefined;
  args: string[];
  /** Each flag that was given, by its last name, with its value. */
  given: Map<string, string | undefined>;
  /** The flag whose value comes next. */
  pending?: Parameter;
}

const HELP: Parameter = { usage: '-h, --help', help: 'show the usage' };
const VERSION: Parameter = { usage: '-V, --version', help: 'print the version' };

const spellings = ({ usage }: Parameter): string[] => usage.split(/,? /).filter((word) => word.startsWith('-'));

export const flagName = (flag: Parameter): string => spellings(flag).at(-1) ?? '';

/** With no command named, the flags are those of the wizard, which runs by default. */
export function flagsOf(spec: CommandSpec | undefined): Parameter[] {
  const own = (spec ?? COMMANDS.find(({ name }) => name === 'init'))?.flags ?? [];
  return [...own, ...GLOBAL_FLAGS, HELP, ...(spec ? [] : [VERSION])];
}

export function findFlag(spec: CommandSpec | undefined, word: string): Parameter | undefined {
  return flagsOf(spec).find((flag) => spellings(flag).includes(word));
}

/** The commands that can follow a group such as `profile`, or the program's own name. */
export function commandsUnder(spec: CommandSpec | undefined): { word: string; spec: CommandSpec }[] {
  return COMMANDS.flatMap((command) => {
    const words = command.name.split(' ');
    return words.slice(0, -1).join(' ') === (spec?.name ?? '') ? { word: words.at(-1) ?? '', spec: command } : [];
  });
}

function advance({ spec, args, given, pending }: LinePosition, word: string): LinePosition {
  if (pending) return { spec, args, given: given.set(flagName(pending), word) };
  if (given.has('--')) return { spec, args: [...args, word], given };
  if (word === '--') return { spec, args, given: given.set(word, undefined) };
  if (!word.startsWith('-')) {
    const named = commandsUnder(spec).find((command) => command.word === word);
    return named ? { spec: named.spec, args, given } : { spec, args: [...args, word], given };
  }
  const [name = '', value] = word.split(/=(.*)/);
  const flag = findFlag(spec, name);
  if (flag) given.set(flagName(flag), value);
  return { spec, args, given, pending: value === undefined && flag?.usage.includes('<') ? flag : undefined };
}

export function positionAfter(words: readonly string[]): LinePosition {
  return words.reduce(advance, { spec: undefined, args: [], given: new Map() });
}
