#!/usr/bin/env node
import { basename, join } from 'node:path';
import { Script } from 'node:vm';
import { CACHE_FILE, type ChunkBody, CODE_FILE, ENTRY_CHUNK, openChunks } from './chunks.ts';

// The entry of the built program. Node's own loaders cannot use compiled code, and take longer than most commands do.

const texts = openChunks(join(__dirname, CODE_FILE));
const caches = openChunks(join(__dirname, CACHE_FILE));
const loaded = new Map<string, object>();

function load(name: string): unknown {
  if (!name.startsWith('./')) return require(name);
  let exported = loaded.get(name);
  if (!exported) {
    exported = {};
    loaded.set(name, exported);
    const text = texts.get(name)?.().toString();
    if (!text) throw new Error(`${CODE_FILE} in ${__dirname} has no ${name}. Install codex-setup again.`);
    // No such file exists. The name shows in stack traces, and leads a chunk to the data files in this folder.
    const filename = join(__dirname, `chunk-${basename(name)}`);
    const script = new Script(text, { filename, cachedData: caches.get(name)?.() });
    (script.runInThisContext() as ChunkBody)(exported, load, filename);
  }
  return exported;
}

// The screen tests bundle another entry, and use what it exports.
export default load(ENTRY_CHUNK);
