import { formatKey } from '../../../../toml/keys.ts';
import type { Finding } from '../../../checks/finding.ts';
import type { Check } from '../../../checks/input.ts';
import { at } from '../../../checks/parts.ts';

/** There is no fix: moving such a key to the user's file would do what Codex refuses to do at a stranger's word. */
export const checkBarredKeys: Check = ({ here }) =>
  here.layers.flatMap(({ file, dropped }) =>
    dropped.map(
      (path): Finding => ({
        id: 'barred-key',
        impact: 'ignored',
        ...at(file, path),
        message: `Codex never takes ${formatKey(path)} from a project's file.`,
        remedy: 'Set it in your own config.',
      }),
    ),
  );
