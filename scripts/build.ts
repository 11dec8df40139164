import { bundle } from './build/bundle.ts';
import { PATCHES } from './build/patches.ts';

await bundle('src/cli.ts', process.argv[2] ?? 'dist', PATCHES);
