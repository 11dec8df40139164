import { Command, CommanderError, Option } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { UsageFailure } from '../../model/core/failure.ts';
import { capitalised, didYouMean } from '../../model/core/words.ts';
import { stderr, stdout } from '../../system/terminal.ts';
import type { Run, Session } from '../shared/session.ts';
import { COMMANDS, type CommandSpec, GLOBAL_FLAGS, HELP_GROUPS, helpOf, type Parameter, WRITE_FLAGS } from './specs.ts';

interface Invocation extends Omit<Session, 'machine'> {
  load(): Promise<Run>;
  args: string[];
}

/** The flags that change what a command does, and so are worth showing in the undo history. */
const HISTORY_FLAGS = ['fix', 'prune', 'scan', 'forget', 'project', 'init'];

function optionFor(flag: Parameter, showsHelp = true): Option {
  const { usage, repeats, excludes = [] } = flag;
  const option = new Option(usage, showsHelp ? helpOf(flag) : '').conflicts(excludes);
  return repeats ? option.argParser((value, earlier: string[] = []) => [...earlier, value]) : option;
}

function exampleText(examples: readonly string[]): string {
  return `\nExamples:\n${examples.map((example) => `  codex-setup ${example}`.trimEnd()).join('\n')}`;
}

/** Advice for commands that users may expect but that do not exist, such as `codex-setup status`. */
const ELSEWHERE = new Map([
  ['mcp', 'Add a server with `codex mcp add` or `codex-setup import FILE`. `codex-setup mcp test` tries it.'],
  ['hooks', 'Run `codex-setup` and open Hooks. `codex-setup explain hooks` lists them.'],
  ['status', '`codex-setup explain` shows what applies here, and `codex-setup doctor` finds faults.'],
]);

function unknownCommand(word: string): UsageFailure {
  const names = COMMANDS.map(({ name }) => name);
  const advice = ELSEWHERE.get(word) ?? `${didYouMean(word, names)}\`codex-setup --help\` lists them.`;
  return new UsageFailure(`"${word}" is not a command.`, advice);
}

const ASKS_FOR_HELP = /^(help$|--help$|-\w*h)/;

/** Adds the arguments and flags of `spec` to `command`. If the user runs that command, `chosen` is called. */
function define(command: Command, spec: CommandSpec, showsHelp: boolean, chosen: (call: Invocation) => void): void {
  const { name, summary, examples, load } = spec;
  command.description(summary).addHelpText('after', exampleText(examples));
  for (const argument of spec.args ?? []) command.argument(argument.usage, helpOf(argument));
  for (const flag of spec.flags ?? []) command.addOption(optionFor(flag, showsHelp));
  if (!load) return;
  command.allowExcessArguments(name === 'init').action(() => {
    const { args, parent } = command;
    const flags = command.optsWithGlobals();
    // `init` is the default command, so a mistyped command name arrives here as an argument of `init`.
    if (name === 'init' && args[0] !== undefined) throw unknownCommand(args[0]);
    // The value given to `set` may be a secret, so the history gets only the key.
    const shownArgs = name === 'set' ? args.slice(0, 1) : args;
    const switches = HISTORY_FLAGS.flatMap((flag) => (flags[flag] ? `--${flag}` : []));
    const words = [...name.split(' '), ...shownArgs, ...switches];
    chosen({ load, args, flags, words, isDefault: name === 'init' && parent?.args[0] !== name });
  });
}

/** Builds the parser. For a quick start, it registers only the commands named in `argv`, unless help is wanted. */
function buildProgram(argv: readonly string[], chosen: (invocation: Invocation) => void): Command {
  const program = new Command('codex-setup')
    .description(
      "Set up OpenAI's Codex CLI. Every change is checked by Codex itself, moves no other byte, and can be undone.",
    )
    .version(manifest.version, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'show this help')
    .addHelpText('after', exampleText(['', 'trust .', 'profile add deep_review', 'doctor --fix']))
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    .configureOutput({
      outputError: () => {},
      writeOut: (text) => stdout.write(text),
      writeErr: (text) => stderr.write(text),
      getOutHelpWidth: () => stdout.columns ?? 80,
      getOutHasColors: () => false,
    })
    .exitOverride();
  for (const flag of GLOBAL_FLAGS) program.addOption(optionFor(flag));
  // `--yes` and `--dry-run` are also accepted before the command's name.
  for (const flag of WRITE_FLAGS) program.addOption(optionFor(flag).hideHelp());
  const mayList = argv.some((word) => ASKS_FOR_HELP.test(word));
  for (const [heading, names] of Object.entries(HELP_GROUPS)) {
    program.commandsGroup(heading);
    for (const name of names) {
      if (!mayList && name !== 'init' && !argv.includes(name)) continue;
      const top = program.command(name, { isDefault: name === 'init' });
      for (const spec of COMMANDS) {
        const [first, second] = spec.name.split(' ');
        if (first === name) define(second ? top.command(second) : top, spec, mayList, chosen);
      }
    }
  }
  return program.helpCommand('help [COMMAND]', 'Show the flags and examples of a command');
}

function adviceOn(code: string, spec: CommandSpec | undefined): string {
  const elsewhere = code === 'commander.unknownCommand' && ELSEWHERE.get(spec?.name ?? '');
  if (elsewhere) return elsewhere;
  if (code === 'commander.unknownOption' && spec?.args?.some(({ usage }) => /COMMAND|WORDS/.test(usage)))
    return 'If that flag belongs to your command, put `--` before the command.';
  const example =
    code === 'commander.missingArgument' && spec ? `For example: \`codex-setup ${spec.examples[0]}\`.\n` : '';
  return `${example}\`${['codex-setup', spec?.name ?? [], '--help'].flat().join(' ')}\` shows the usage.`;
}

/** Parses `argv` into the command to run. After printing the help or the version, it returns an exit code. */
export function parseCommandLine(argv: readonly string[]): Invocation | number {
  let invocation: Invocation | undefined;
  try {
    buildProgram(argv, (chosen) => {
      invocation = chosen;
    }).parse(argv, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return 0;
    if (error.code === 'commander.help') return 2;

    const [cause = '', hint] = error.message.replace(/^error: /, '').split('\n');
    const spec = COMMANDS.findLast(({ name }) => name.split(' ').every((word) => argv.includes(word)));
    const help = adviceOn(error.code, spec);
    throw new UsageFailure(capitalised(cause), hint ? `${hint.slice(1, -1)} ${help}` : help);
  }
  return invocation ?? 2;
}
