import { main } from './commands/program.ts';
import { printMessages } from './commands/session.ts';
import { codeOf, fileFailure } from './system/errors.ts';
import { stderr, stdout } from './system/output.ts';
import { surviveHangUp } from './system/terminal.ts';

stdout.onError = (error) => {
  if (codeOf(error) === 'EPIPE' || process.exitCode) return;
  process.exitCode = 1;
  const { message, remedy } = fileFailure(error, 'write the output', '');
  printMessages(undefined, [{ severity: 'error', message, remedy }]);
};

// Each run of Codex has an exit listener for its scratch folder, and Node's warning about many would land on a screen.
process.setMaxListeners(0);

const SIGNAL_CODES = { SIGHUP: 129, SIGINT: 130, SIGQUIT: 131, SIGTERM: 143 };
surviveHangUp(SIGNAL_CODES.SIGHUP);

// Leaving through `exit` lets its listeners restore the terminal and remove scratch folders and locks.
for (const [signal, code] of Object.entries(SIGNAL_CODES)) {
  process.on(signal, () => process.exit(code));
}

// An answer from Codex that is no longer wanted, as after Ctrl-C in the wizard, is not waited for.
main(process.argv.slice(2)).then(async (code) => {
  await Promise.all([stdout.flush(), stderr.flush()]);
  process.exit(process.exitCode || code);
});
