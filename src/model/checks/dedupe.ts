import { formatKey } from '../../toml/keys.ts';
import type { KeyPath } from '../../toml/values.ts';
import { profileAt } from '../config/files.ts';
import { launchCommand } from '../config/resolve.ts';
import type { Finding } from './finding.ts';
import type { CheckInput } from './input.ts';

/** Says whom a fatal fault stops. In a project that is not trusted, no fault has any effect yet. */
function inContext({ setup, here }: CheckInput, finding: Finding): Finding {
  const { impact, message, file } = finding;
  if (here.layers.some((layer) => layer.skipped && layer.file.path === file) && impact !== 'advice') {
    const lead = impact === 'fatal' ? 'Once the project is trusted, Codex will not start: ' : '';
    return { ...finding, impact: 'ignored', message: lead + message };
  }
  // A legacy table stops only its own profile, and says so itself.
  if (impact !== 'fatal' || finding.id === 'legacy-profile') return finding;
  const profile = profileAt(setup, file);
  return {
    ...finding,
    message: `${profile === undefined ? 'Codex' : `\`${launchCommand(profile)}\``} will not start: ${message}`,
  };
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
