import type { Finding } from '../../model/checks/finding.ts';
import { type ConfigFile, configFile } from '../../model/setup.ts';
import { formatKey } from '../../toml/keys.ts';
import type { Prefer } from '../../toml/repair/duplicates.ts';
import { repairToml, type SyntaxFault } from '../../toml/repair/repair.ts';
import type { GoodCopy, Question, RepairOptions } from './options.ts';

/** What can be read of a file that does not parse. */
export interface Salvage {
  file: ConfigFile;
  /** When false, the text is a guess: good for finding other faults, and never saved. */
  isMended: boolean;
  findings: Finding[];
  questions: Question[];
  caveat?: string;
  lineBefore(line: number): number | undefined;
}

const dayOf = ({ time }: GoodCopy): string => time.slice(0, 10);

export function copyHint(copy: GoodCopy | undefined): string {
  return copy ? `\nA good copy of ${dayOf(copy)} is in ${copy.source}.` : '';
}

function findingOf(file: string, { kind, line, message, remedy, path, conflict }: SyntaxFault): Finding {
  const first = conflict ? `, here and on line ${conflict.firstLine}` : '';
  const cause = `${message}${path ? ` (${formatKey(path)})` : ''}${first}.`;
  const found = { impact: 'fatal', file, line, message: cause, remedy } as const;
  return kind === 'duplicate' || kind === 'conflict' ? { id: 'duplicate-key', ...found } : { id: 'syntax', ...found };
}

function questionsOn(finding: Finding, { path = [], conflict, kind, line }: SyntaxFault): Question[] {
  const ask = (subject: string, outcome: string): Question => ({ key: `${finding.file} ${subject}`, finding, outcome });
  if (kind === 'too-many' || kind === 'nul') return [];
  if (!conflict) return [ask(`line ${line}`, 'What cannot be read is commented out, and no longer applies.')];
  const keeping = (side: string, kept: number, other: number): Question =>
    ask(`${formatKey(path)} ${side}`, `The value on line ${kept} stays, and that on line ${other} is commented out.`);
  return [keeping('first', conflict.firstLine, line), keeping('second', line, conflict.firstLine)];
}

export function salvage(path: string, text: string, { agreed, goodCopy }: RepairOptions): Salvage {
  const prefer: Prefer = (key, first, second) => {
    const isTrust = key.at(-1) === 'trust_level' && [first, second].includes('untrusted');
    if (isTrust) return first === 'untrusted' ? 'first' : 'second';
    return (['first', 'second'] as const).find((side) => agreed?.has(`${path} ${formatKey(key)} ${side}`));
  };
  const repair = repairToml(text, { prefer });
  const isOpen = ({ repaired, line }: SyntaxFault): boolean => !repaired && !agreed?.has(`${path} line ${line}`);
  const copy = repair.faults.some(isOpen) ? goodCopy?.(path) : undefined;
  const faults = repair.faults.map((fault) => {
    const finding = findingOf(path, fault);
    return { fault, finding: { ...finding, remedy: finding.remedy + copyHint(isOpen(fault) ? copy : undefined) } };
  });
  const findings = faults.map(({ finding }) => finding);
  const open = faults.filter(({ fault }) => isOpen(fault));
  const restore = `${path} restore`;
  // A file of nothing but NUL bytes has nothing to lose.
  if (copy && (agreed?.has(restore) || !/[^\0\s]/.test(text))) {
    const caveat = `The copy of ${dayOf(copy)} takes the place of the damaged file.`;
    const file = configFile(path, copy.text);
    return { file, isMended: true, findings, questions: [], caveat, lineBefore: () => undefined };
  }
  const restoring = open
    .slice(0, 1)
    .flatMap(({ finding }) =>
      copy
        ? { key: restore, finding, outcome: `The copy of ${dayOf(copy)} replaces the file, and later edits are lost.` }
        : [],
    );
  return {
    file: { path, text: repair.text, doc: repair.doc },
    isMended: open.length === 0,
    findings,
    questions: [...open.flatMap(({ finding, fault }) => questionsOn(finding, fault)), ...restoring],
    lineBefore: repair.lineBefore,
  };
}
