import { pathsOn } from '../paths.ts';
import type { Finding } from './finding.ts';
import type { Check } from './input.ts';

/** The first releases of Codex kept their settings in these. */
const OLD_FILES = ['config.json', 'config.yaml', 'config.yml'];

export function oldFile(file: string): Finding {
  const remedy = 'Move its settings to config.toml, and delete it.';
  return { id: 'old-file', impact: 'ignored', file, message: 'Codex no longer reads this file.', remedy };
}

export const checkOldFiles: Check = ({ setup: { machine }, host }) =>
  OLD_FILES.map((name) => pathsOn(machine.platform).join(machine.codexHome, name))
    .filter((file) => /[^\s{}]/.test(host.textOf(file) ?? ''))
    .map((file) => ({ ...oldFile(file), restsOn: 'machine' }));
