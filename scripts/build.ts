import { chmodSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'rolldown';
import { notices } from './build/notices.ts';
import { ALIASES, patches } from './build/patches.ts';
import { rehearse } from './build/rehearse.ts';

const outdir = process.argv[2] ?? 'dist';

const { output } = await build({
  input: 'src/cli.ts',
  platform: 'node',
  // LGPL: it stays a package of its own, which a user can replace.
  external: ['@ltd/j-toml'],
  resolve: { alias: ALIASES },
  plugins: [patches],
  transform: { target: 'node20.19', define: { 'process.env.NODE_ENV': '"production"' } },
  write: false,
  output: { format: 'cjs', dynamicImportInCjs: false, minify: true, comments: false, charset: 'ascii' },
});

rmSync(outdir, { recursive: true, force: true });
mkdirSync(join(outdir, 'chunks'), { recursive: true });
for (const file of output) {
  const content =
    file.type === 'chunk' ? `(function(exports,require,__filename){"use strict";${file.code}\n})` : file.source;
  writeFileSync(join(outdir, 'chunks', file.fileName), content);
}
const bundled = output.flatMap((file) => (file.type === 'chunk' ? file.moduleIds : []));
writeFileSync(join(outdir, 'THIRD-PARTY-NOTICES.txt'), notices(bundled));
writeFileSync(join(outdir, 'package.json'), '{ "type": "commonjs" }\n');
await build({
  input: 'src/start/launch.ts',
  platform: 'node',
  output: { file: join(outdir, 'cli.js'), format: 'cjs' },
});
chmodSync(join(outdir, 'cli.js'), 0o755);
await rehearse(outdir);
