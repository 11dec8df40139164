import { bundle } from './build/bundle.ts';
import { PATCHES } from './build/patches.ts';
import { rehearse } from './build/rehearse.ts';

const outdir = process.argv[2] ?? 'dist';

await bundle('src/cli.ts', outdir, PATCHES);
await rehearse(outdir);
