#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { CACHE_FILE, type ChunkBody, ENTRY_CHUNK, openCaches } from './chunks.ts';

// The entry of the built program. Node's own loaders cannot use compiled code, and take longer than most commands do.

const caches = openCaches(join(__dirname, CACHE_FILE));
const loaded = new Map<string, object>();

function load(name: string): unknown {
  if (!name.startsWith('./')) return require(name);
  let exported = loaded.get(name);
  if (!exported) {
    exported = {};
    loaded.set(name, exported);
    const filename = join(__dirname, 'chunks', name);
    const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData: caches.get(name)?.() });
    (script.runInThisContext() as ChunkBody)(exported, load, filename);
  }
  return exported;
}

load(ENTRY_CHUNK);
