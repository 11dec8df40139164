import { join } from 'node:path';

/** Not the temp folder, which Codex's sandbox can always write, and not this checkout, which is a repository. */
export const WORLDS = '/var/tmp';

/** All tests share their compiled code. They start warm, and any file that a command leaves in a world is a fault. */
export const SHARED_CACHE = join(import.meta.dirname, '../../node_modules/.cache/codex-setup');
