// Preloaded into the built program, to make something happen at an exact file-system step. See `interrupted`.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');

const faults = JSON.parse(process.env.FAULTS).map((fault) => ({ nth: 1, times: 1, seen: 0, ...fault }));
// The programs that it starts, Codex among them, are left alone.
delete process.env.NODE_OPTIONS;

function strike(step) {
  for (const fault of faults.filter(({ at }) => new RegExp(at).test(step))) {
    fault.seen++;
    if (fault.seen < fault.nth || fault.seen >= fault.nth + fault.times) continue;
    if (fault.run) execFileSync(fault.run[0], fault.run.slice(1), { stdio: 'ignore' });
    if (fault.signal) process.kill(process.pid, fault.signal);
    if (fault.error) throw Object.assign(new Error(fault.error), { code: fault.error });
  }
}

for (const name of ['writeFile', 'chmod', 'rename', 'symlink', 'rm']) {
  const real = fs[`${name}Sync`];
  fs[`${name}Sync`] = (...args) => {
    strike(`${name} ${name === 'rename' || name === 'symlink' ? args[1] : args[0]}`);
    return real(...args);
  };
}
const { writeSync } = fs;
fs.writeSync = (...args) => {
  if (args.length === 5) strike(`write at ${args[4]}`);
  return writeSync(...args);
};
require('node:module').syncBuiltinESMExports();
