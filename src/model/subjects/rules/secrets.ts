import { isRealSecret } from '../../secrets/checks.ts';
import { type Secret, secretsIn } from '../../secrets/mask.ts';

export function secretsInCommand(words: string[]): Secret[] {
  // Most commands have no word long enough for a secret, and that is far quicker to see.
  const mayHoldOne = words.some((text) => isRealSecret({ path: [], text }));
  return mayHoldOne ? secretsIn(words, ['command']).filter(isRealSecret) : [];
}
