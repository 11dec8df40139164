import type { Resolution } from '../model/core/config/resolve.ts';
import { launchCommand, type Machine, shortPath } from '../model/core/machine.ts';
import { maskInside } from '../model/core/secrets/mask.ts';
import { counted, listOf } from '../model/core/words.ts';
import { isMismatch, type ProbeResult } from '../model/prove/plan.ts';
import { type Attempt, type Block, type Findings, tickFor, without } from '../model/prove/search.ts';
import { bad, bold, dim, failLine, indented, type Line, passLine, section, table, verbatim } from './line.ts';

function probeRow(result: ProbeResult) {
  const { label, actual, expected, skipped } = result;
  if (actual === 'skipped') return [dim(`- ${label}`), dim(`skipped: ${skipped}`)];
  return isMismatch(result) ? [bad(`✖ ${label}`), bad(actual), bad(expected)] : [`✔ ${label}`, actual, dim(expected)];
}

export function proofLines(results: ProbeResult[], version: string, { access, profile, setup }: Resolution): Line[] {
  const mismatches = results.filter(isMismatch).length;
  const failed = [
    failLine(`${counted(mismatches, 'result differs', 'results differ')} from what \`codex-setup explain\` says.`),
    '  Go by the result: it is what commands get. `codex-setup doctor` may know why.',
  ];
  return [
    bold(`\`${launchCommand(profile)}\` in ${shortPath(setup.machine, setup.machine.cwd)}`),
    dim(`Codex ${version}, access ${access.name}`),
    '',
    ...indented(table([[dim('  Probe'), dim('Result'), dim('Expected')], ...results.map(probeRow)])),
    '',
    ...(mismatches > 0 ? failed : [passLine('The sandbox does what `codex-setup explain` says.')]),
  ];
}

/** The wording for each way in which the sandbox can block a command. `$` stands for the path or host. */
const WORDS: Record<Block['kind'], [label: string, blocked: string, lifted: string]> = {
  project: ['Project', 'this project is read-only', 'the project writable'],
  caches: ['Cache', "a toolchain's cache is read-only", "caches of Codex's own"],
  folder: ['Folder', '$ is read-only', '$ writable'],
  missing: ['Folder', '$ does not exist, and cannot be made', '$ made'],
  hidden: ['Hidden', '$ cannot be read', '$ readable'],
  git: ['Git', '.git is read-only', '.git writable'],
  shell: ['Shell', 'a login shell replaces your PATH', 'no login shell'],
  localhost: ['Port', 'it needs localhost, which is closed', 'localhost open'],
  sockets: ['Socket', 'it needs Unix sockets, which are closed', 'Unix sockets of its own'],
  tmp: ['Temp', 'it needs the real /tmp, which Unix sockets hide', 'Unix sockets and the real /tmp'],
  color: ['Colour', 'Codex sets NO_COLOR', 'NO_COLOR unset'],
  host: ['Host', '$ cannot be reached', '$ reachable'],
  network: ['Network', 'the network is off', 'the whole network open'],
};

/** The drawback to show for each permission. An `--allow` option describes its own drawback, so it is not listed. */
export const COSTS: Partial<Record<Block['kind'], string>> & { tmp: string } = {
  shell: 'They keep the PATH that Codex starts with, and skip ~/.profile.',
  tmp: "Commands can then call your own sockets in /tmp, such as ssh-agent's and tmux's, which is a way out of the sandbox. Your home folder and /run are hidden.",
};

function worded({ kind, subject = '' }: Block, column: 1 | 2, machine: Machine): string {
  return WORDS[kind][column].replace('$', () => maskInside(shortPath(machine, subject)));
}

/** The permissions to list. Unix sockets are omitted if the real /tmp is allowed, since the /tmp row covers both. */
const shownOf = (grants: readonly Block[], all = grants): Block[] =>
  grants.filter(({ kind }) => kind !== 'sockets' || !all.some((other) => other.kind === 'tmp'));

export function describeTrial(lifted: readonly Block[], machine: Machine): string {
  const named = shownOf(lifted).map((block) => worded(block, 2, machine));
  return `with ${listOf(named) || 'nothing added'}`;
}

export function describeEnd({ exitCode, lostOutput }: Attempt): string {
  if (exitCode === null) return 'did not end, and was stopped';
  if (exitCode !== 0) return `fails with exit code ${exitCode}`;
  return lostOutput ? "exits with 0, but loses a Node child's output" : 'passes';
}

function blockRows(blocks: readonly Block[], machine: Machine): Line[] {
  const text = (block: Block): string =>
    worded(block, 1, machine) + (block.offLimits ? `. Never granted: ${block.offLimits}` : '');
  return indented(table(blocks.map((block) => [dim(WORDS[block.kind][0]), text(block)])));
}

/** Says why the command itself is at fault, and not the sandbox. */
function ownFault({ passes, first, missing }: BlockDiagnosis): string {
  if (passes) return 'it failed, and then passed with the same access';
  return missing ? `${maskInside(missing)} is not on your PATH` : `it ${describeEnd(first)} with every trial grant too`;
}

function headline(diagnosis: BlockDiagnosis): string {
  const { cause, suspected, passes, first } = diagnosis;
  if (cause === 'command') return `The sandbox was not the cause: ${ownFault(diagnosis)}.`;
  if (cause === 'unknown')
    return `It ${describeEnd(first)}, and the ${suspected.length > 0 ? 'sandbox may be the cause' : 'cause is unknown'}.`;
  if (!passes) return 'The sandbox blocked it. With that lifted it gets further, and still fails.';
  return first.exitCode === 0 ? `The sandbox spoiled it: it ${describeEnd(first)}.` : 'The sandbox blocked it.';
}

export interface BlockDiagnosis extends Findings {
  first: Attempt;
  runs: number;
  cause: 'sandbox' | 'command' | 'unknown';
  /** The name of a program that the command needs, if it is not on the user's PATH even outside the sandbox. */
  missing?: string;
  /** The codex-setup command that grants the least access needed to unblock the user's command, if there is one. */
  change?: string;
  /** Whether the user's command passed when tried with `change`, and that change can be saved to the config. */
  isFixable: boolean;
  notes: string[];
}

export function diagnosisJson(diagnosis: BlockDiagnosis): object {
  const { cause, confirmed, suspected, first, change = null, notes } = diagnosis;
  const blocks = [...confirmed, ...suspected].map((block) => ({
    kind: block.kind,
    subject: block.subject === undefined ? null : maskInside(block.subject),
    confirmed: confirmed.includes(block),
    neverGranted: block.offLimits ?? null,
  }));
  return { cause, exitCode: first.exitCode, blocks, change, notes };
}

export function diagnosisLines(diagnosis: BlockDiagnosis, machine: Machine): Line[] {
  const { confirmed, suspected, runs, change } = diagnosis;
  const isGuess = suspected.some(({ offLimits }) => !offLimits);
  const title = isGuess ? 'The change, if the guess is right' : 'The smallest change';
  const count = runs > 1 ? [`The command was run ${runs} times, each time in the sandbox.`] : [];
  const notes = [...count, ...diagnosis.notes];
  return [
    '',
    failLine(headline(diagnosis)),
    ...blockRows(confirmed, machine),
    ...section(bold('Its output points to this, which is not confirmed'), blockRows(suspected, machine)),
    ...section(bold(title), change ? [verbatim(`  ${change}`)] : []),
    ...(notes.length > 0 ? ['', ...notes] : []),
  ];
}

/** Says why a command failed, briefly enough to fit after the command on one line. */
export function briefReason(diagnosis: BlockDiagnosis, machine: Machine): string {
  const { cause, confirmed, suspected, passes, first } = diagnosis;
  const blocked = (blocks: Block[]): string => blocks.map((block) => worded(block, 1, machine)).join('; ');
  const rest = suspected.length > 0 && `perhaps ${blocked(suspected.slice(0, 1))}`;
  if (first.exitCode === 0) return `it ${describeEnd(first)}`;
  if (confirmed.length > 0) return blocked(confirmed) + (passes ? '' : `; and then ${rest || 'it still fails'}`);
  if (cause === 'command') return `not the sandbox: ${ownFault(diagnosis)}`;
  return rest || `it ${describeEnd(first)}; cause unknown`;
}

/** Describes each permission in `grants`, and its drawback. Those in `shared` go in the project's config. */
export function grantLines(grants: Block[], shared: Block[], machine: Machine): Line[] {
  const rowsOf = (block: Block): Line[] => {
    const tick = tickFor(block);
    const label = tick?.id ? tick.label : `Commands run with ${worded(block, 2, machine)}`;
    const details = tick ? [tick.means, tick.cost] : (COSTS[block.kind] ?? []);
    return indented([label, ...indented([details].flat().map(dim))]);
  };
  const rows = (blocks: Block[]): Line[] => shownOf(blocks, grants).flatMap(rowsOf);
  return [
    ...section(bold('To grant, in this project only'), rows(shared)),
    ...section(bold('To grant, in your own config, and so in every project'), rows(without(shared, grants))),
  ];
}
