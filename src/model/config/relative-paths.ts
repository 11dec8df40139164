import type { Edit } from '../../toml/edits.ts';
import { type Machine, pathsOn, resolvePath } from '../paths.ts';
import { withoutTrust } from '../subjects/trust/lookup.ts';
import { walkConfig } from './schema.ts';
import type { ConfigFile } from './setup.ts';

/**
 * The edits that make a file's paths absolute, so that they keep their meaning away from its folder. `standInFor` can
 * give another file in the place of one.
 */
export function anchoringEdits(
  machine: Machine,
  file: Pick<ConfigFile, 'path' | 'doc'>,
  standInFor?: (path: string) => string | undefined,
): Edit[] {
  const { dirname, isAbsolute } = pathsOn(machine.platform);
  const edits: Edit[] = [];
  walkConfig(withoutTrust(file.doc.data), (path, value, shape) => {
    if (shape?.type !== 'path' || typeof value !== 'string') return;
    const absolute = isAbsolute(value) ? value : resolvePath(machine, dirname(file.path), value);
    const anchored = standInFor?.(absolute) ?? absolute;
    if (anchored !== value) edits.push({ op: 'set', path, value: anchored });
  });
  return edits;
}
