import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PREFIX } from './installed.ts';

// Runs before the benchmark, which has no network.

const npm = (cwd, ...args) => execFileSync('npm', ['--silent', ...args], { cwd, encoding: 'utf8' }).trim();

rmSync(PREFIX, { recursive: true, force: true });
mkdirSync(PREFIX, { recursive: true });
writeFileSync(join(PREFIX, 'package.json'), '{}');
npm(PREFIX, 'install', join(PREFIX, npm(join(import.meta.dirname, '../..'), 'pack', '--pack-destination', PREFIX)));
console.log(
  `Installed size: ${execFileSync('du', ['-sk', 'node_modules'], { cwd: PREFIX }).toString().split('\t')[0]} KiB (target 3 MB)`,
);
