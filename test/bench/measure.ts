import { requireTool } from '../support/codex.ts';
import { NODE } from './installed.ts';

const pty = requireTool('node-pty');

export const percentile = (samples, share) => samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1];
export const median = (samples) => percentile(samples, 0.5);

/** Runs every case once a round, so that a slow spell of the machine falls on all alike. The first round only warms up. */
export async function paired(cases, rounds) {
  const samples = cases.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, run] of cases.entries()) samples[index].push(await run());
  }
  return samples.map((times) => median(times.slice(1)));
}

export function timed(action) {
  const start = performance.now();
  action();
  return performance.now() - start;
}

/** A Node program in an 80 by 24 terminal. Each wait resolves to the milliseconds since the last key, or the launch. */
export function launch(world, args) {
  let since = performance.now();
  const child = pty.spawn(NODE, args, { cols: 80, rows: 24, cwd: world.path('app'), env: world.env });
  const exited = new Promise((done) => child.onExit(done));
  const see = (text) =>
    new Promise((done, fail) => {
      let output = '';
      const limit = setTimeout(() => fail(new Error(`No "${text}" in:\n${output}`)), 30_000);
      const listener = child.onData((data) => {
        output += data;
        if (!output.includes(text)) return;
        listener.dispose();
        clearTimeout(limit);
        done(performance.now() - since);
      });
    });
  return {
    see,
    press(keys, text) {
      since = performance.now();
      child.write(keys);
      return see(text);
    },
    close() {
      // It saves its compiled code as it exits.
      child.kill('SIGTERM');
      return exited;
    },
  };
}

export function printTable(header, rows) {
  const lines = [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  console.log(`\n${lines.join('\n')}`);
}
