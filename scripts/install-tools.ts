import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';

/** Installs one of the side packages, unless it is already installed from this same lock file for this Node. */
function install(folder: string): void {
  const wanted = `${process.versions.modules}\n${readFileSync(join(folder, 'package-lock.json'), 'utf8')}`;
  const stamp = join(folder, 'node_modules', '.installed-from');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;
  execaSync('npm', ['ci'], { cwd: folder, stdio: 'inherit' });
  writeFileSync(stamp, wanted);
}

for (const folder of process.argv.slice(2)) install(folder);
