import { SNAPSHOT_CATALOG } from '../../model/catalog.ts';
import { fileAt } from '../../model/config/setup.ts';
import type { Message } from '../../model/review.ts';
import { type Answers, keysTouched } from '../../model/wizard/answers.ts';
import { inTurns } from '../../system/codex/loads.ts';
import { askCodex } from '../../system/codex/run.ts';
import { formatKey } from '../../toml/keys.ts';
import { valueAt } from '../../toml/values.ts';
import type { Plan } from '../../writers/plan.ts';
import { ignoresKey } from '../ignores-key.ts';

/** Each takes a run of Codex. */
const MAX_KEYS = 20;

/** Warns of each key from a form that the installed Codex ignores. Our checks know only the snapshot's release. */
export async function ignoredKeys({ before, after }: Plan, answers: Answers): Promise<Message[]> {
  const typed = keysTouched(answers).flatMap(({ file, path }) => {
    const [was, value] = [before, after].map((setup) => valueAt(fileAt(setup, file).doc.data, path));
    return was === undefined && value !== undefined ? { path, value } : [];
  });
  if (typed.length === 0) return [];
  const messages = await askCodex(async (codex) => {
    if (codex.version === SNAPSHOT_CATALOG.version) return [];
    const keys = await inTurns(typed.slice(0, MAX_KEYS), async ({ path, value }) =>
      (await ignoresKey(codex, path, value)) ? [formatKey(path)] : [],
    );
    return [...new Set(keys.flat())].map(
      (key): Message => ({
        severity: 'warning',
        message: `Codex ${codex.version} does not have ${key}, and ignores it.`,
      }),
    );
  });
  return Array.isArray(messages) ? messages : [];
}
