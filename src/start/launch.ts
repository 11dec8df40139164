#!/usr/bin/env node
import { openSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { cachingCompiler } from './cache.ts';
import { type ChunkBody, CODE_FILE, ENTRY_CHUNK, readChunks } from './chunks.ts';

// The entry of the built program. Node's own loaders cannot use compiled code, and take longer than most commands do.

const texts = readChunks(openSync(join(__dirname, CODE_FILE), 'r'));
// The names of the chunks hold hashes of their text.
const compile = cachingCompiler([__dirname, ...texts.keys()].join());
const loaded = new Map<string, { exports: object }>();

function chunkSource(name: string): [text: Buffer, filename: string] {
  const text = texts.get(name)?.();
  if (!text?.length) throw new Error(`${CODE_FILE} in ${__dirname} has no ${name}. Install codex-setup again.`);
  // No such file exists. The name shows in stack traces, and leads a chunk to the data files in this folder.
  return [text, join(__dirname, `chunk-${basename(name)}`)];
}

/** j-toml is installed apart, as one CommonJS file. Loaded here, it gets its compiled code kept too. */
function packageSource(name: string): [text: Buffer, filename: string] {
  const filename = require.resolve(name);
  const parts = [
    Buffer.from('(function(exports,require,__filename,module){'),
    readFileSync(filename),
    Buffer.from('\n})'),
  ];
  return [Buffer.concat(parts), filename];
}

function load(name: string): unknown {
  const source = name.startsWith('./') ? chunkSource : name === '@ltd/j-toml' ? packageSource : undefined;
  if (!source) return require(name);
  let found = loaded.get(name);
  if (!found) {
    found = { exports: {} };
    loaded.set(name, found);
    const [text, filename] = source(name);
    (compile(name, text, filename).runInThisContext() as ChunkBody)(found.exports, load, filename, found);
  }
  return found.exports;
}

// The screen tests bundle another entry, and use what it exports.
export default load(ENTRY_CHUNK);
