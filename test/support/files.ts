import * as fs from 'node:fs';
import { dirname } from 'node:path';

/** Writes and reads a scratch home's files by the names that `path` resolves. */
export const filesAt = (path) => ({
  write(name, content) {
    fs.mkdirSync(dirname(path(name)), { recursive: true });
    fs.writeFileSync(path(name), content);
  },
  read: (name = '.codex/config.toml') => (fs.existsSync(path(name)) ? fs.readFileSync(path(name), 'utf8') : undefined),
});
