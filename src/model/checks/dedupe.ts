import { formatKey } from '../../toml/keys.ts';
import type { KeyPath } from '../../toml/values.ts';
import { profileAt } from '../config/files.ts';
import { launchCommand } from '../config/resolve.ts';
import type { Finding } from './finding.ts';
import type { CheckInput } from './input.ts';

/** Says whom a fatal fault stops. In a project that is not trusted, no fault has any effect yet. */
function inContext({ setup, here }: CheckInput, finding: Finding): Finding {
  const { impact, message, file, isSentence } = finding;
  const stopping = (launch: string): string => `${launch} will not start${isSentence ? '.' : ':'} ${message}`;
  if (here.layers.some((layer) => layer.skipped && layer.file.path === file) && impact !== 'advice') {
    const onceTrusted = impact === 'fatal' ? stopping('Once the project is trusted, Codex') : message;
    return { ...finding, impact: 'ignored', message: onceTrusted };
  }
  // A legacy table stops only its own profile, and says so itself.
  if (impact !== 'fatal' || finding.id === 'legacy-profile') return finding;
  const profile = profileAt(setup, file);
  return { ...finding, message: stopping(profile === undefined ? 'Codex' : `\`${launchCommand(profile)}\``) };
}

/** One finding for each key: that of the first check to name it. A risk stands beside any fault in its key. */
export function dedupeFindings(input: CheckInput, findings: readonly Finding[]): Finding[] {
  const taken = new Set<string>();
  return findings.flatMap((finding) => {
    const { file, path, explains, isRisk } = finding;
    if (!path) return inContext(input, finding);
    const keyOf = (steps: KeyPath): string => `${file} ${formatKey(steps)} ${isRisk ? finding.id : ''}`;
    if (taken.has(keyOf(path))) return [];
    taken.add(keyOf(path)).add(keyOf(explains ?? path));
    return inContext(input, finding);
  });
}
