import type { Edit } from '../../toml/edits.ts';
import { type Machine, pathsOn, resolvePath } from '../paths.ts';
import { withoutTrust } from '../subjects/trust/lookup.ts';
import { walkConfig } from './schema.ts';
import type { ConfigFile } from './setup.ts';

/** The edits that make a file's paths absolute, so that they keep their meaning away from its folder. */
export function anchoringEdits(machine: Machine, file: ConfigFile): Edit[] {
  const { dirname, isAbsolute } = pathsOn(machine.platform);
  const edits: Edit[] = [];
  walkConfig(withoutTrust(file.doc.data), (path, value, shape) => {
    if (shape?.type !== 'path' || typeof value !== 'string' || isAbsolute(value)) return;
    edits.push({ op: 'set', path, value: resolvePath(machine, dirname(file.path), value) });
  });
  return edits;
}
