#!/usr/bin/env node
import { main } from './commands/program.ts';

// A reader that has gone, as after `| head`, must not cut a save short.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') process.exitCode = 1;
  });
}

// Leaving through `exit` lets its listeners restore the terminal and remove scratch folders and locks.
for (const [signal, code] of Object.entries({ SIGHUP: 129, SIGINT: 130, SIGTERM: 143 })) {
  process.on(signal, () => process.exit(code));
}

const flushed = (stream: NodeJS.WriteStream): Promise<unknown> => new Promise((done) => stream.write('', done));

// An answer from Codex that is no longer wanted, as after Ctrl-C in the wizard, is not waited for.
main(process.argv.slice(2)).then(async (code) => {
  await Promise.all([process.stdout, process.stderr].map(flushed));
  process.exit(process.exitCode || code);
});
