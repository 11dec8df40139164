import { launchCommand, type Resolution } from '../model/config/resolve.ts';
import { shortPath } from '../model/paths.ts';
import { isMismatch, type ProbeResult, type Proof } from '../model/subjects/access/prove/probe.ts';
import { counted } from '../model/words.ts';
import { bad, bold, dim, good, indented, type Line, type Span, table } from './line.ts';

function row(result: ProbeResult): Span[] {
  const { label, actual, expected, skipped } = result;
  if (actual === 'skipped') return [dim(`- ${label}`), dim(`skipped: ${skipped}`)];
  return isMismatch(result) ? [bad(`✖ ${label}`), bad(actual), bad(expected)] : [`✔ ${label}`, actual, dim(expected)];
}

function conclusion(results: readonly ProbeResult[]): Line[] {
  const mismatches = results.filter(isMismatch).length;
  if (mismatches === 0) return [[good('✔ '), 'The sandbox does what `codex-setup explain` says.']];
  return [
    [bad('✖ '), `${counted(mismatches, 'result differs', 'results differ')} from what \`codex-setup explain\` says.`],
    '  Go by the result: it is what commands get. `codex-setup doctor` may know why.',
  ];
}

export function proofLines({ results, version }: Proof, resolution: Resolution): Line[] {
  const { access, profile, setup } = resolution;
  return [
    bold(`\`${launchCommand(profile)}\` in ${shortPath(setup.machine, setup.machine.cwd)}`),
    dim(`Codex ${version}, access ${access.name}`),
    '',
    ...indented(table([[dim('  Probe'), dim('Result'), dim('Expected')], ...results.map(row)])),
    '',
    ...conclusion(results),
  ];
}
