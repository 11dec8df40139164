import type { SourceFile } from '../../config/setup.ts';
import type { Place } from '../../failure.ts';
import { spliced } from './edit.ts';
import { tokensOf } from './tokens.ts';

/**
 * Codex says which rules match, and not where they were made. In these copies each `prefix_rule` gives its own place
 * as its justification, which Codex does report.
 */
export function tracedCopies(files: readonly SourceFile[]): SourceFile[] {
  return files.map(({ path, text = '' }, index) => {
    const tokens = tokensOf(text).filter(({ type }) => type !== 'gap');
    const splices = tokens.flatMap(({ text: name, offset, line }, at) => {
      if (name !== 'prefix_rule' || tokens[at - 1]?.text === 'def' || tokens[at + 1]?.text === '=') return [];
      const traced = `(lambda pattern, decision="allow", *a, **k: prefix_rule(pattern, decision, justification="${index}:${line}"))`;
      return { start: offset, end: offset + name.length, text: traced };
    });
    return { path, text: spliced(text, splices) };
  });
}

export function tracedPlace(files: readonly SourceFile[], justification = ''): Place | undefined {
  const [index = -1, line] = justification.split(':').map(Number);
  const file = files[index];
  return file && line ? { file: file.path, line } : undefined;
}
