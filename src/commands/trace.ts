import { maskInside } from '../model/secrets/mask.ts';
import { withSourceLines } from '../start/source-lines.ts';

/** An error's stack and those of its causes, by the lines of the source, with secrets masked. */
export function traceOf(error: unknown): string {
  const chain = new Set([error]);
  for (const link of chain) if (link instanceof Error && link.cause !== undefined) chain.add(link.cause);
  const stacks = [...chain].map((link) => (link instanceof Error && link.stack) || String(link));
  return maskInside(withSourceLines(stacks.join('\nCaused by ')));
}
