import { basename, resolve } from 'node:path';
import type { Plugin } from 'rolldown';

const standIn = (name: string): string => resolve('src/screens/stand-ins', name);

export const ALIASES = {
  'yoga-layout/load': resolve('node_modules/yoga-layout/dist/src/load.js'),
  'yoga-layout': standIn('layout-engine.ts'),
  // Its emoji pattern takes as long to compile as Node takes to start.
  'string-width': standIn('string-width.ts'),
};

/** A change to a package's source as it is bundled. The build fails when a new release has nothing to change. */
interface Patch {
  file: RegExp;
  from: RegExp;
  to: string;
}

const PARSER = /toml-eslint-parser.lib.index\.mjs$/;

/** Code for the parser's tokenizer that moves past the text that `plain` matches, which it puts in `run`. */
const skipping = (plain: RegExp): string =>
  `const pattern = ${plain}; pattern.lastIndex = this.codePointIterator.start; const run = pattern.exec(this.text)?.[0];
   if (run) { this.moveAt(pattern.lastIndex); cp = this.lastCodePoint; }`;

const PATCHES: readonly Patch[] = [
  // React's developer tools are loaded by a wait at the top level.
  { file: /ink.build.reconciler\.js$/, from: /\bisDev\(\)/g, to: 'false' },
  // The parser copies each position, and on a large file the copies cost more than the parsing. We read only a start.
  {
    file: PARSER,
    from: /(function cloneLoc\(loc\) \{)([\s\S]*function clonePos\(pos\) \{)/,
    to: '$1 return { start: loc.start, end: loc.end };$2 return pos;',
  },
  // It also keeps every token, which we never read and the garbage collector must move about.
  { file: PARSER, from: /if \(token\) this\.tokens\.push\(token\);/, to: '' },
  // It takes several calls for each character. Plain ASCII in a comment or a string needs none of them.
  {
    file: PARSER,
    from: /(?=while \(!isEOL\(cp\) && cp !== CodePoint\.EOF\) \{\s+processCommentChar)/,
    to: skipping(/[ -~]+/y),
  },
  {
    file: PARSER,
    from: /\tBASIC_STRING\(cp\) \{/,
    to: `$&${skipping(/[ !#-[\]-~]+(?=")/y)} if (run) { this.endToken("BasicString", "end", run); return "DATA"; }`,
  },
  // Ink compares the styles of every two neighbouring cells of a frame, though nearly all have the same.
  {
    file: /ansi-tokenize.build.styledChars\.js$/,
    from: /styles: \[\.\.\.codes\]([\s\S]*)else \{/,
    to: 'styles: codes$1else if (char.styles !== chars[i - 1].styles && char.styles.length + chars[i - 1].styles.length > 0) {',
  },
  // With CI=true Ink draws nothing, though we only draw on a real terminal.
  { file: /is-in-ci.index\.js$/, from: /^[\s\S]+$/, to: 'export default false;' },
  // Every row reaches Ink coloured and cut to the width already.
  {
    file: /[\\/](chalk.source|slice-ansi|wrap-ansi|cli-truncate).index\.js$/,
    from: /^[\s\S]+$/,
    to: 'export default (text) => text;',
  },
  // Ink's own display of an error, which we never show.
  { file: /ink.build.components.ErrorOverview\.js$/, from: /^[\s\S]+$/, to: 'export default () => null;' },
  {
    file: /ansi-tokenize.build.tokenize\.js$/,
    from: /^([\s\S]*)new Intl\.Segmenter\(/,
    to: `import { Segmenter } from ${JSON.stringify(standIn('segmenter.ts'))};\n$1new Segmenter(`,
  },
];

function patched(path: string, source: string, from: RegExp, to: string): string {
  if (source.search(from) === -1) throw new Error(`${path} no longer matches ${from}`);
  return source.replace(from, to);
}

const YOGA_BINARY = /loadYoga = loadYoga \|\| \{\};([\s\S]*"data:application\/octet-stream;base64,)([\w+/=]+)"/;

/** Code that reads a file which stands beside the chunks. */
const reading = (name: string): string =>
  `require("node:fs").readFileSync(require("node:path").join(__filename, "../${name}"))`;

export const patches: Plugin = {
  name: 'patches',
  transform(source, path) {
    // Data goes into files of its own: as source it is slower to read, and is stored again with the compiled code.
    if (/snapshot.\w+\.json$/.test(path)) {
      this.emitFile({ type: 'asset', fileName: basename(path), source: JSON.stringify(JSON.parse(source)) });
      return { code: `export default JSON.parse(${reading(basename(path))});`, moduleType: 'js' };
    }
    if (path.endsWith('yoga-wasm-base64-esm.js')) {
      this.emitFile({
        type: 'asset',
        fileName: 'yoga.wasm',
        source: Buffer.from(YOGA_BINARY.exec(source)?.[2] ?? '', 'base64'),
      });
      return patched(path, source, YOGA_BINARY, `loadYoga = { wasmBinary: ${reading('yoga.wasm')} };$1"`);
    }
    const wanted = PATCHES.filter(({ file }) => file.test(path));
    return wanted.length > 0 ? wanted.reduce((code, { from, to }) => patched(path, code, from, to), source) : undefined;
  },
};
