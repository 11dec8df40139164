import { isRealSecret } from '../../secrets/checks.ts';
import { secretsIn } from '../../secrets/mask.ts';

/** Most commands have no word long enough for a secret, and that is far quicker to see. */
export function holdsSecret(words: string[]): boolean {
  return words.some((text) => isRealSecret({ path: [], text })) && secretsIn(words, ['command']).some(isRealSecret);
}
