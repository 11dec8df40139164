import { resolve } from 'node:path';
import { lazyJsonModule } from './lazy-json.ts';
import type { Patch } from './patch-plugin.ts';

const standIn = (name: string): string => JSON.stringify(resolve('src/screens/stand-ins', name));

const YOGA_BINARY = /loadYoga = loadYoga \|\| \{\};([\s\S]*"data:application\/octet-stream;base64,)([\w+/=]+)"/;

const withSegmenter = (source: string, name: string): string =>
  source.replace(
    /^([\s\S]*)new Intl\.Segmenter\([^)]*\)/,
    (_, before) => `import { ${name} } from ${standIn('segmenter.ts')};\n${before}${name}`,
  );

/**
 * Each stays only for the reason beside it. A saving is against a build without that one patch, in CPU time from the
 * launch to the first key (93 ms with all of them, 23 for `node -e 0`), for each later key (4.3 ms), or on disk.
 */
export const PATCHES: readonly Patch[] = [
  // Ink loads React's developer tools with a top-level `await`, which a chunk cannot hold.
  { file: /\/ink\/build\/reconciler\.js$/, change: ({ source }) => source.replaceAll('isDev()', 'false') },
  // Yoga waits for its WebAssembly with a top-level `await` too.
  {
    file: /\/yoga-layout\/dist\/src\/index\.js$/,
    change: () => `export { default } from ${standIn('layout-engine.ts')};`,
  },
  // With CI=true Ink draws nothing until it exits, even on a terminal.
  { file: /\/is-in-ci\/index\.js$/, change: () => 'export default false;' },
  // Saves 39 ms and 32 KB. The package compiles a huge pattern for emoji as it loads.
  { file: /\/string-width\/index\.js$/, change: () => `export { default } from ${standIn('string-width.ts')};` },
  // Saves 11 ms, and 0.6 ms a key. Ink segments every character of every frame.
  { file: /\/ansi-tokenize\/build\/tokenize\.js$/, change: ({ source }) => withSegmenter(source, 'quickSegmenter') },
  // Saves 9 ms. The package makes a segmenter as it loads, though most frames slice nothing.
  { file: /\/slice-ansi\/tokenize-ansi\.js$/, change: ({ source }) => withSegmenter(source, 'lazySegmenter') },
  // Saves 7 ms, and 0.9 ms a key. Ink compares the styles of every two neighbouring cells, and most have the same.
  {
    file: /\/ansi-tokenize\/build\/styledChars\.js$/,
    change: ({ source }) =>
      source.replace(
        /styles: \[\.\.\.codes\]([\s\S]*)else \{/,
        'styles: codes$1else if (char.styles !== chars[i - 1].styles && char.styles.length + chars[i - 1].styles.length > 0) {',
      ),
  },
  // Saves 16 KB, and keeps Ink from drawing an error with its secrets unmasked. `main` reports the error.
  { file: /\/ink\/build\/components\/ErrorOverview\.js$/, change: () => 'export default () => null;' },
  // Saves 27 ms and 116 KB. Yoga holds its WebAssembly as a data URL, and loads Node's `fetch` to read it.
  {
    file: /\/yoga-wasm-base64-esm\.js$/,
    change: ({ source, addFile }) =>
      source.replace(YOGA_BINARY, (_, between, base64) => {
        return `loadYoga = { wasmBinary: ${addFile('yoga.wasm', Buffer.from(base64, 'base64'))} };${between}"`;
      }),
  },
  // Our own data. As source it would be stored again with the compiled code, and all of it built on every run.
  {
    file: /\/src\/model\/snapshot\/\w+\.json$/,
    change: ({ source, fileName, addFile }) =>
      lazyJsonModule(JSON.parse(source), (content) => addFile(fileName.replace(/json$/, 'jsonl'), content)),
  },
];
