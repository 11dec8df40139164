#!/usr/bin/env node
import { existsSync, openSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { cachingCompiler } from './cache.ts';
import { type ChunkBody, CODE_FILE, ENTRY_CHUNK, readChunks } from './chunks.ts';
import { onFirstUse } from './first-use.ts';

// The built program's entry point. It has its own module loader, since Node's loaders are slow and cache no code.

const texts = readChunks(openSync(join(__dirname, CODE_FILE), 'r'));
// Chunk names include hashes of their text, so together they identify this build.
const compile = cachingCompiler([__dirname, ...texts.names].join());
const loaded = new Map<string, object>();

function runChunk(name: string, exports: object): void {
  const text = texts.read(name);
  if (!text?.length) throw new Error(`${CODE_FILE} in ${__dirname} has no ${name}. Install codex-setup again.`);
  // This file name is made up. It shows in stack traces, and lets a chunk find the data files in this folder.
  const filename = join(__dirname, `chunk-${basename(name)}`);
  (compile(name, text, filename).runInThisContext() as ChunkBody)(exports, load, filename);
}

/** Loads a one-file CommonJS package, namely j-toml, through our compiler so that its code is cached too. */
function requireCompiled(name: string): object {
  // Search by hand, since `require.resolve` would load Node's resolver for ES modules, which is slow.
  const filename = module.paths.map((folder) => join(folder, name, 'index.js')).find(existsSync);
  if (!filename) return require(name);
  const text = Buffer.concat([
    Buffer.from('(function(module,exports,require){'),
    readFileSync(filename),
    Buffer.from('\n})'),
  ]);
  const made = { exports: {} };
  compile(name, text, filename).runInThisContext()(made, made.exports, require);
  return made.exports;
}

/** Modules that are loaded only on first use, since many commands import them and few call them. */
const SELDOM_USED: Record<string, (name: string) => object> = {
  '@ltd/j-toml': requireCompiled,
  'node:child_process': require,
  'node:tty': require,
};

function load(name: string): unknown {
  const requireLater = SELDOM_USED[name];
  if (!requireLater && !name.startsWith('./')) return require(name);
  const exported =
    loaded.get(name) ??
    onFirstUse((exports) => (requireLater ? Object.assign(exports, requireLater(name)) : runChunk(name, exports)));
  loaded.set(name, exported);
  return exported;
}

const entry = {};
loaded.set(ENTRY_CHUNK, entry);
runChunk(ENTRY_CHUNK, entry);

// Exported for the screen tests, which bundle a different entry module and use its exports.
export default entry;
