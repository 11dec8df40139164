import type { Finding } from '../../checks/finding.ts';
import type { Check } from '../../checks/input.ts';
import type { Instructions } from './files.ts';

/** Takes the instructions from its caller, since a check cannot read a file. */
export function checkInstructions({ files, limit }: Instructions): Check {
  return () =>
    files.flatMap(({ path, state, bytes, loadedBytes, cutLine }): Finding | [] => {
      if (state !== 'cut' && state !== 'dropped') return [];
      const lost =
        state === 'cut' ? `Codex reads only ${loadedBytes} of these ${bytes} bytes` : 'Codex reads none of this file';
      return {
        id: 'instructions-cut',
        impact: 'ignored',
        file: path,
        line: cutLine,
        message: `${lost}: a project's instructions share a limit of ${limit}.`,
        remedy: 'Shorten them, or raise project_doc_max_bytes.',
      };
    });
}
