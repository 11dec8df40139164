import { writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import tty from 'node:tty';
import vm from 'node:vm';
import { CACHE_FILE, openChunks, packChunks } from '../../src/start/chunks.ts';

// Preloaded into each rehearsal. At exit it adds the code that V8 compiled to what the earlier ones left.

const cacheFile = join(dirname(process.argv[1] ?? ''), CACHE_FILE);
const scripts = new Map<string, vm.Script>();

vm.Script = class extends vm.Script {
  constructor(code: string, options: vm.ScriptOptions) {
    super(code, options);
    scripts.set(basename(options.filename ?? '').replace('chunk-', './'), this);
  }
};

process.on('exit', () => {
  const compiled = [...scripts].map(([name, script]) => [name, script.createCachedData()] as const);
  const earlier = [...openChunks(cacheFile)].map(([name, read]) => [name, read()] as const);
  writeFileSync(cacheFile, packChunks(new Map([...earlier, ...compiled])));
});

// The wizard is rehearsed over pipes, which every machine has.
tty.isatty = (): boolean => true;
Object.assign(process.stdin, { isTTY: true, setRawMode: () => {} });
Object.assign(process.stdout, { isTTY: true, columns: 80, rows: 24 });
