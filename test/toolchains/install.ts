import { spawnSync } from 'node:child_process';
import { isInstalled, PROGRAMS, WANTED } from './programs.ts';

for (const id of WANTED.filter((one) => !isInstalled(one))) {
  const [command, ...args] = PROGRAMS[id].install;
  console.log(`Installing ${id}: ${[command, ...args].join(' ')}`);
  const { error, stderr } = spawnSync(command, args, { encoding: 'utf8' });
  if (!isInstalled(id)) console.log(`Could not install ${id}, so its tests are skipped: ${error?.message ?? stderr}`);
}
const missing = WANTED.filter((id) => !isInstalled(id));
console.log(
  missing.length > 0 ? `Not installed, and not tested: ${missing.join(', ')}` : `Testing ${WANTED.join(', ')}`,
);
if (missing.length === WANTED.length) process.exitCode = 1;
