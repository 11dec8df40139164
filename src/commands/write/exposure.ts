import type { Message } from '../../model/review.ts';
import { secretsIn } from '../../model/secrets.ts';
import { fileAt } from '../../model/setup.ts';
import { shellCommand } from '../../report/shell.ts';
import { formOf } from '../../system/save.ts';
import { formatKey } from '../../toml/keys.ts';
import { valueAt } from '../../toml/values.ts';
import type { Plan } from '../../writers/plan.ts';

const READABLE_BY_OTHERS = 0o044;

/** A save keeps a file's mode, which may be too open for a secret that it adds. Windows has no such modes. */
export function exposedSecrets({ before, after, updates }: Plan): Message[] {
  return updates.flatMap(({ path: file }): Message | [] => {
    if (after.machine.platform === 'win32' || !((formOf(file).mode ?? 0) & READABLE_BY_OTHERS)) return [];
    const old = fileAt(before, file).doc.data;
    const added = secretsIn(fileAt(after, file).doc.data).find(({ path, text }) => valueAt(old, path) !== text);
    if (!added) return [];
    return {
      severity: 'warning',
      message: `${formatKey(added.path)} looks like a secret, and this file's mode lets other users read it.`,
      remedy: `To keep it to yourself: ${shellCommand(['chmod', '600', file])}`,
      place: { file },
    };
  });
}
