import { parseCommandLine } from './commands/command-line/parse.ts';
import { errorMessage, printAside, printMessages } from './commands/shared/session.ts';
import { Cancelled, Failure } from './model/core/failure.ts';
import type { Machine } from './model/core/machine.ts';
import { maskInside } from './model/core/secrets/mask.ts';
import { errorCode, fileFailure } from './system/errors.ts';
import { currentMachine } from './system/machine.ts';
import { stderr, stdout, surviveHangUp } from './system/terminal.ts';

const isDebugging = process.env.CODEX_SETUP_DEBUG === '1';
const SIGNAL_CODES = { SIGHUP: 129, SIGINT: 130, SIGQUIT: 131, SIGTERM: 143 };

/** The stack traces of an error and of its causes, pointing at lines of our source, with secrets masked. */
async function traceOf(error: unknown): Promise<string> {
  const { withSourceLines } = await import('./start/source-lines.ts');
  const chain = new Set([error]);
  for (const link of chain) if (link instanceof Error && link.cause !== undefined) chain.add(link.cause);
  const stacks = [...chain].map((link) => (link instanceof Error && link.stack) || String(link));
  return maskInside(withSourceLines(stacks.join('\nCaused by ')));
}

async function unexpectedFailure(error: unknown): Promise<Failure> {
  const advice = isDebugging
    ? `with this stack trace:\n${await traceOf(error)}`
    : 'with the stack trace that CODEX_SETUP_DEBUG=1 adds.';
  return new Failure(
    `Something unexpected went wrong: ${error}`,
    `This is a bug in codex-setup. Please report it, ${advice}`,
  );
}

/** Runs one command line, and resolves to its exit code. */
async function main(argv: readonly string[]): Promise<number> {
  let machine: Machine | undefined;
  try {
    // The completion scripts pass a command line that is only half typed, which the parser would refuse.
    if (argv[0] === '__complete')
      return (await import('./commands/command-line/complete.ts')).printCompletions(argv.slice(1));
    const invocation = parseCommandLine(argv);
    if (typeof invocation === 'number') return invocation;
    const { load, args, ...session } = invocation;
    machine = currentMachine(session.flags.C);
    return await (await load())({ ...session, machine }, args);
  } catch (error) {
    const failure = error instanceof Failure ? error : await unexpectedFailure(error);
    if (failure instanceof Cancelled) printAside([failure.message]);
    else printMessages(machine, [errorMessage(failure)]);
    return failure.exitCode;
  }
}

if (isDebugging) Error.stackTraceLimit = 50;

// Lift the listener limit: each run of Codex adds an exit listener, and Node's warning would garble the wizard.
process.setMaxListeners(0);

stdout.onError = (error) => {
  if (errorCode(error) === 'EPIPE' || process.exitCode) return;
  process.exitCode = 1;
  printMessages(undefined, [{ ...errorMessage(fileFailure(error, 'write the output', '')), place: undefined }]);
};

// Report an uncaught error ourselves. Node's report would show secrets, and vanish when the wizard's screen closes.
process.once('uncaughtException', async (error) => {
  const failure = await unexpectedFailure(error);
  // This exit listener is added last, so it prints after the others have restored the terminal.
  process.once('exit', () => printMessages(undefined, [errorMessage(failure)]));
  process.exit(1);
});

surviveHangUp(SIGNAL_CODES.SIGHUP);

// Exit on a signal through `process.exit`, so that exit listeners restore the terminal and remove temp files and locks.
for (const [signal, code] of Object.entries(SIGNAL_CODES)) process.on(signal, () => process.exit(code));

main(process.argv.slice(2)).then(async (code) => {
  await Promise.all([stdout.flush(), stderr.flush()]);
  // Exit explicitly, or Node would wait for any Codex process that is still running, as after Ctrl-C in the wizard.
  process.exit(process.exitCode || code);
});
