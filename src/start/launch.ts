#!/usr/bin/env node
import { existsSync, openSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { cachingCompiler } from './cache.ts';
import { type ChunkBody, CODE_FILE, ENTRY_CHUNK, readChunks } from './chunks.ts';

// The entry of the built program. Node's own loaders cannot use compiled code, and take longer than most commands do.

const texts = readChunks(openSync(join(__dirname, CODE_FILE), 'r'));
// The names of the chunks hold hashes of their text.
const compile = cachingCompiler([__dirname, ...texts.keys()].join());
const loaded = new Map<string, { exports: object }>();

type Source = [text: Buffer, filename: string];

function chunkSource(name: string): Source {
  const text = texts.get(name)?.();
  if (!text?.length) throw new Error(`${CODE_FILE} in ${__dirname} has no ${name}. Install codex-setup again.`);
  // No such file exists. The name shows in stack traces, and leads a chunk to the data files in this folder.
  return [text, join(__dirname, `chunk-${basename(name)}`)];
}

/** j-toml is installed apart, as one CommonJS file. Loaded here, it gets its compiled code kept too. */
function packageSource(name: string): Source | undefined {
  if (name !== '@ltd/j-toml') return undefined;
  // `require.resolve` would load Node's resolver for ES modules, which takes longer than all the rest.
  const filename = module.paths.map((folder) => join(folder, name, 'index.js')).find(existsSync);
  if (!filename) return undefined;
  const head = Buffer.from('(function(exports,require,__filename,module){');
  return [Buffer.concat([head, readFileSync(filename), Buffer.from('\n})')]), filename];
}

function load(name: string): unknown {
  const earlier = loaded.get(name);
  if (earlier) return earlier.exports;
  const source = name.startsWith('./') ? chunkSource(name) : packageSource(name);
  if (!source) return require(name);
  const [text, filename] = source;
  const made = { exports: {} };
  loaded.set(name, made);
  (compile(name, text, filename).runInThisContext() as ChunkBody)(made.exports, load, filename, made);
  return made.exports;
}

// The screen tests bundle another entry, and use what it exports.
export default load(ENTRY_CHUNK);
