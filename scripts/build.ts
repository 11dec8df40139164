import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const outdir = process.argv[2] ?? 'dist';
rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: ['src/cli.ts'],
  outdir,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  external: ['@ltd/j-toml', 'react-devtools-core'],
  alias: { 'string-width': 'fast-string-width' },
  plugins: [{name:'x',setup(b){ b.onLoad({filter:/ink.build.devtools\.js$|is-in-ci.index\.js$/},()=>({contents:'export default false'})) }}],
  define: { __filename: 'import.meta.url', 'process.env.NODE_ENV': '"production"' },
  banner: { js: "import{createRequire as __require_from}from'node:module';const require=__require_from(import.meta.url);" },
});
chmodSync(join(outdir, 'cli.js'), 0o755);
