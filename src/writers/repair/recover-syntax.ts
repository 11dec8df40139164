import { findingOf } from '../../model/core/checks/check.ts';
import type { Finding } from '../../model/core/checks/finding.ts';
import type { Effect } from '../../model/core/config/effect.ts';
import { type ConfigFile, configFile, fileAt, type Setup, withFile } from '../../model/core/config/setup.ts';
import { TRUST_LEVEL } from '../../model/core/keys/trust.ts';
import { listEffects } from '../../model/engine/effects.ts';
import { DUPLICATE_KEY, SYNTAX } from '../../model/engine/file-checks.ts';
import { applyToData, type Edit } from '../../toml/edits.ts';
import { formatKey } from '../../toml/keys.ts';
import type { SyntaxFault } from '../../toml/repair/buffer.ts';
import { type ChooseDuplicate, repairToml, type SyntaxRepair } from '../../toml/repair/repair.ts';
import { leavesOf, valueAt } from '../../toml/values.ts';
import { loosenedBy, withData } from './guard.ts';
import type { RepairOptions } from './rounds.ts';

/** A fix that is made only when the user says yes. */
export interface RepairQuestion {
  key: string;
  finding: Finding;
  /** A sentence that says what happens if the user agrees. */
  outcome: string;
}

export const describeFixEffects = (effects: readonly Effect[]): string => `With that fix, ${listEffects(effects)}.`;

/** An earlier version of a file, taken from the undo history. Its text is valid TOML. */
export interface GoodCopy {
  text: string;
  /** The day on which the text was saved. */
  day: string;
}

/** The result of recovering a file that is not valid TOML. */
export interface Recovery {
  file: ConfigFile;
  /** When false, the recovered text is a guess, which is used to find other faults and is never saved. */
  isMended: boolean;
  findings: Finding[];
  questions: RepairQuestion[];
  caveat?: string;
  lineBefore(line: number): number | undefined;
}

function syntaxFinding(file: string, { kind, line, message, remedy, path, conflict }: SyntaxFault): Finding {
  const first = conflict ? `, here and on line ${conflict.firstLine}` : '';
  const cause = `${message}${path ? ` (${formatKey(path)})` : ''}${first}.`;
  const check = kind === 'duplicate' || kind === 'conflict' ? DUPLICATE_KEY : SYNTAX;
  return findingOf(check, { file, line, message: cause, remedy });
}

function questionsOn(finding: Finding, { path = [], conflict, kind, line }: SyntaxFault): RepairQuestion[] {
  const ask = (topic: string, outcome: string) => ({ key: `${finding.file} ${topic}`, finding, outcome });
  if (kind === 'too-many' || kind === 'nul') return [];
  if (!conflict) return [ask(`line ${line}`, 'What cannot be read is commented out, and no longer applies.')];
  const keeping = (side: string, kept: number, other: number): RepairQuestion =>
    ask(`${formatKey(path)} ${side}`, `The value on line ${kept} stays, and that on line ${other} is commented out.`);
  return [keeping('first', conflict.firstLine, line), keeping('second', line, conflict.firstLine)];
}

function allowedBy(setup: Setup, before: ConfigFile, after: ConfigFile): Effect[] {
  const change = { op: 'write', file: after.path, text: after.text } as const;
  return loosenedBy([change], withFile(setup, before), withFile(setup, after));
}

/** Lists what Codex would newly allow if the repair quoted bare values. Without quotes, they never took effect. */
function allowedByQuoting(setup: Setup, file: ConfigFile, { faults, doc, lineBefore }: SyntaxRepair): Effect[] {
  const lines = new Set(faults.filter((one) => one.kind === 'unquoted-value' && one.repaired).map(({ line }) => line));
  if (lines.size === 0) return [];
  const quoted = leavesOf(doc.data).filter(({ path }) => lines.has(lineBefore(doc.lineOf(path) ?? 0)));
  const removals = quoted.map(({ path }): Edit => ({ op: 'remove', path }));
  return allowedBy(setup, withData(file, applyToData(doc.data, removals)), file);
}

/** Chooses between two values of a duplicated key: "untrusted" always wins, and otherwise the user decides. */
function preference(path: string, agreed: ReadonlySet<string>): ChooseDuplicate {
  return (key, first, second) => {
    const isTrust = key.at(-1) === TRUST_LEVEL && [first, second].includes('untrusted');
    if (isTrust) return first === 'untrusted' ? 'first' : 'second';
    // Given `exporter = "otlp-http"` and a later `[exporter.otlp-http]`, keep the table. It names the same exporter.
    if (typeof first === 'string' && valueAt(second, [first]) !== undefined) return 'second';
    return (['first', 'second'] as const).find((side) => agreed.has(`${path} ${formatKey(key)} ${side}`));
  };
}

/** Restores a damaged file from the undo history if that is safe or the user agreed. Otherwise adds a question. */
function withGoodCopy(setup: Setup, recovery: Recovery, finding: Finding, options: RepairOptions): Recovery {
  const { path } = recovery.file;
  const copy = options.goodCopy?.(path);
  if (!copy) return recovery;
  const key = `${path} restore`;
  const file = configFile(path, copy.text);
  const regained = allowedBy(setup, configFile(path, ''), file);
  // A blank file is restored without asking, unless the copy grants access that the user may have removed since.
  const isBlank = !/[^\0\s]/.test(fileAt(setup, path).text ?? '');
  if (options.agreed?.has(key) || (isBlank && regained.length === 0)) {
    const caveat = `The copy of ${copy.day} takes the place of the damaged file.`;
    return { file, isMended: true, findings: recovery.findings, questions: [], caveat, lineBefore: () => undefined };
  }
  const effect = regained.length > 0 ? ` With it, ${listEffects(regained)}.` : '';
  const outcome = `The copy of ${copy.day} replaces the file, and later edits are lost.${effect}`;
  return { ...recovery, questions: [...recovery.questions, { key, finding, outcome }] };
}

/** Fixes each syntax error that has one obvious fix. Every other error becomes a question for the user. */
export function recoverSyntax(setup: Setup, path: string, text: string, options: RepairOptions): Recovery {
  const { agreed = new Set<string>() } = options;
  const repair = repairToml(text, { prefer: preference(path, agreed) });
  const isOpen = ({ repaired, line }: SyntaxFault): boolean => !repaired && !agreed.has(`${path} line ${line}`);
  const faults = repair.faults.map((fault) => {
    const isCommentedOut = (!fault.repaired && !fault.conflict && !isOpen(fault)) || undefined;
    return { fault, finding: { ...syntaxFinding(path, fault), isCommentedOut } };
  });
  const open = faults.filter(({ fault }) => isOpen(fault));

  const file = { path, text: repair.text, doc: repair.doc };
  const quoteKey = `${path} quote`;
  const gained = agreed.has(quoteKey) ? [] : allowedByQuoting(setup, file, repair);
  const quoting = faults
    .filter(({ fault }) => gained.length > 0 && fault.kind === 'unquoted-value')
    .map(({ finding }) => ({ key: quoteKey, finding, outcome: describeFixEffects(gained) }));

  const recovery: Recovery = {
    file,
    isMended: open.length === 0 && quoting.length === 0,
    findings: faults.map(({ finding }) => finding),
    questions: [...open.flatMap(({ finding, fault }) => questionsOn(finding, fault)), ...quoting],
    lineBefore: repair.lineBefore,
  };
  return open[0] ? withGoodCopy(setup, recovery, open[0].finding, options) : recovery;
}
