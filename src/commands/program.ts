import { Command, CommanderError, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { Failure, UsageFailure } from '../model/failure.ts';
import type { Machine } from '../model/paths.ts';
import { didYouMean } from '../model/words.ts';
import { currentMachine } from '../system/machine.ts';
import { type Flags, printAside, printMessages } from './session.ts';
import { COMMANDS, type CommandSpec, GLOBAL_FLAGS, GROUPS, type Parameter, WRITE_FLAGS } from './specs.ts';

interface Invocation {
  spec: CommandSpec;
  args: string[];
  flags: Flags & Record<string, unknown>;
  isDefault: boolean;
}

function optionFor({ usage, help, repeats, excludes = [] }: Parameter): Option {
  const option = new Option(usage, help).conflicts(excludes);
  return repeats ? option.argParser((value, earlier: string[] = []) => [...earlier, value]) : option;
}

function exampleText(examples: readonly string[]): string {
  return `\nExamples:\n${examples.map((example) => `  codex-setup ${example}`.trimEnd()).join('\n')}`;
}

/** In the order of `--help`, with each subcommand after its parent. */
const listedCommands = (): CommandSpec[] =>
  [...Object.keys(GROUPS), undefined].flatMap((name) => COMMANDS.filter(({ group }) => group === name));

function buildProgram(argv: readonly string[], chosen: (invocation: Invocation) => void): Command {
  const program = new Command('codex-setup')
    .description(
      "Set up OpenAI's Codex CLI. Every change is checked by Codex itself, moves no other byte, and can be undone.",
    )
    .version(manifest.version)
    .addHelpText('after', exampleText(['', 'trust .', 'profile add deep_review', 'doctor --fix']))
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    .configureOutput({ outputError: () => {} })
    .exitOverride();
  for (const flag of GLOBAL_FLAGS) program.addOption(optionFor(flag));
  // So that they can stand before the command's name too.
  for (const flag of WRITE_FLAGS) program.addOption(optionFor(flag).hideHelp());
  for (const spec of listedCommands()) {
    const [first = '', second] = spec.name.split(' ');
    const parent = (second && program.commands.find((group) => group.name() === first)) || program;
    const command = parent.command(second ?? first, { isDefault: first === 'init' }).description(spec.summary);
    if (spec.group) command.helpGroup(GROUPS[spec.group]);
    // A command that is not named cannot run, and needs only its line in the list.
    if (first !== 'init' && !argv.includes(first)) continue;
    command.addHelpText('after', exampleText(spec.examples)).allowExcessArguments(first === 'init');
    for (const { usage, help } of spec.args ?? []) command.argument(usage, help);
    for (const flag of spec.flags ?? []) command.addOption(optionFor(flag));
    if (spec.load)
      command.action(() =>
        chosen({ spec, args: command.args, flags: command.optsWithGlobals(), isDefault: program.args[0] !== first }),
      );
  }
  return program.commandsGroup(GROUPS.other).helpCommand('help [COMMAND]', 'Show the flags and examples of a command');
}

/** The exit code, when the arguments only asked for help or the version. */
function parse(argv: readonly string[]): Invocation | number {
  let invocation: Invocation | undefined;
  try {
    buildProgram(argv, (chosen) => {
      invocation = chosen;
    }).parse(argv, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0 || error.code === 'commander.help') return error.exitCode === 0 ? 0 : 2;
    const [cause = '', hint] = error.message.replace(/^error: /, '').split('\n');
    const spec = COMMANDS.findLast(({ name }) => name.split(' ').every((word) => argv.includes(word)));
    const help = `\`${['codex-setup', spec?.name ?? [], '--help'].flat().join(' ')}\` shows the usage.`;
    throw new UsageFailure(
      cause.replace(/^./, (letter) => letter.toUpperCase()),
      hint ? `${hint.slice(1, -1)} ${help}` : help,
    );
  }
  // As the default command, `init` is handed any word that is not a command's name.
  const stray = invocation?.spec.name === 'init' ? invocation.args[0] : undefined;
  if (stray === undefined) return invocation ?? 2;
  const names = COMMANDS.map(({ name }) => name);
  throw new UsageFailure(
    `"${stray}" is not a command.`,
    `${didYouMean(stray, names)}\`codex-setup --help\` lists them.`,
  );
}

const isDebugging = process.env.CODEX_SETUP_DEBUG === '1';

async function unexpectedFailure(error: unknown): Promise<Failure> {
  const advice = isDebugging
    ? `with this stack trace:\n${(await import('./trace.ts')).traceOf(error)}`
    : 'with the stack trace that CODEX_SETUP_DEBUG=1 adds.';
  return new Failure(
    `Something unexpected went wrong: ${error}`,
    `This is a bug in codex-setup. Please report it, ${advice}`,
  );
}

/** Prints what went wrong, and resolves to the exit code. */
async function reportError(error: unknown, machine: Machine | undefined): Promise<number> {
  const { message, place, remedy, exitCode } = error instanceof Failure ? error : await unexpectedFailure(error);
  if (exitCode === 130) printAside([message]);
  else printMessages(machine, [{ severity: 'error', message, place, remedy }]);
  return exitCode;
}

/** Node's own report of an error in a listener or a timer would be unmasked, and drawn on a screen that then closes. */
async function exitOverUncaught(error: unknown): Promise<never> {
  const { message, remedy } = await unexpectedFailure(error);
  // Added last, so that it runs once the terminal is restored.
  process.once('exit', () => printMessages(undefined, [{ severity: 'error', message, remedy }]));
  process.exit(1);
}

/** Runs one command line, and resolves to its exit code. */
export async function main(argv: readonly string[]): Promise<number> {
  if (isDebugging) Error.stackTraceLimit = 50;
  process.once('uncaughtException', exitOverUncaught);
  let machine: Machine | undefined;
  try {
    // The completion scripts pass a command line that is only half typed, which the parser would refuse.
    if (argv[0] === '__complete') return await (await import('./completion/answer.ts')).answerShell(argv.slice(1));
    const invocation = parse(argv);
    if (typeof invocation === 'number') return invocation;
    const { spec, args, flags, isDefault } = invocation;
    machine = currentMachine(flags.C);
    const run = await spec.load?.();
    // A value that is being set may be a secret, and has no place in the list of past commands.
    const words = [...spec.name.split(' '), ...args.slice(0, spec.name === 'set' ? 1 : undefined)];
    const switches = (['fix', 'prune', 'scan', 'forget', 'project', 'init'] as const).filter((name) => flags[name]);
    return (
      (await run?.({ machine, flags, isDefault, words: [...words, ...switches.map((name) => `--${name}`)] }, args)) ?? 2
    );
  } catch (error) {
    return reportError(error, machine);
  }
}
