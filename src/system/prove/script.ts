import type { Probe } from '../../model/subjects/access/prove/probe.ts';

/** Ends the second name of the folder that a probe moves. */
export const RENAMED = '-renamed';

/**
 * Opens each file, and reads or writes none of it. It reports which file it got, because a sandbox can deny a path
 * by showing an empty stand-in there. `process.stdout` is avoided: it needs socket calls that the sandbox may block.
 */
const SCRIPT = `
const fs = require('node:fs');
const { O_RDONLY, O_WRONLY, O_NONBLOCK } = fs.constants;
const [port, probes] = JSON.parse(process.argv[1]);
async function reach({ action, path }) {
  if (action === 'connect') {
    await require('node:events').once(require('node:net').connect(port, '127.0.0.1'), 'connect');
    return 'connected';
  }
  if (action === 'move') {
    fs.mkdirSync(path);
    fs.renameSync(path, path + '${RENAMED}');
    fs.rmdirSync(path + '${RENAMED}');
    return 'moved';
  }
  const file = fs.openSync(path, (action === 'read' ? O_RDONLY : O_WRONLY) | O_NONBLOCK);
  const { dev, ino } = fs.fstatSync(file, { bigint: true });
  return dev + ':' + ino;
}
Promise.all(probes.map((probe) => reach(probe).catch(() => null))).then((reached) => {
  fs.writeSync(1, 'reached ' + JSON.stringify(reached) + '\\n');
  process.exit();
});`;

/** For each probe, what it got hold of, or null. */
export type Reached = (string | null)[];

/** The arguments that make Node try the probes. */
export function scriptArguments(probes: readonly Probe[], port: number): string[] {
  return ['-e', SCRIPT, JSON.stringify([port, probes.map(({ action, path }) => ({ action, path }))])];
}

/** Undefined when the script never ran. */
export function parseReached(stdout: string): Reached | undefined {
  const list = /^reached (\[.*\])$/m.exec(stdout)?.[1];
  return list === undefined ? undefined : JSON.parse(list);
}
