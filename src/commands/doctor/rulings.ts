import type { Finding } from '../../model/checks/finding.ts';
import { isUnchecked } from '../../model/checks/unknown-key.ts';
import { fileAt, type Setup } from '../../model/setup.ts';
import { inTurns } from '../../system/codex/loads.ts';
import { askCodex } from '../../system/codex/run.ts';
import { loadStrictly, type StrictAnswer } from '../../system/codex/strict.ts';
import { formatDocument } from '../../toml/format.ts';
import { formatKey, namesOf } from '../../toml/keys.ts';
import { type TomlTable, valueAt } from '../../toml/values.ts';
import { aloneInConfig } from '../../writers/set.ts';

type Ruling = 'upheld' | 'overruled' | 'open';

/** Each is a run of Codex, and a stranger's file can hold any number of odd keys. */
const MAX_CASES = 60;

/** An array is tried whole, since an item cannot stand alone. */
function caseFor({ file, path = [] }: Finding, setup: Setup): TomlTable {
  const item = path.findIndex((step) => typeof step === 'number');
  const key = namesOf(item === -1 ? path : path.slice(0, item));
  return aloneInConfig(key, valueAt(fileAt(setup, file).doc.data, key) ?? '');
}

function rulingOn({ id, path = [], impact }: Finding, { loads, unknownKey, isIncomplete }: StrictAnswer): Ruling {
  if (id !== 'unknown-key') return loads || unknownKey || (isIncomplete && id === 'bad-value') ? 'overruled' : 'upheld';
  if (unknownKey) return 'upheld';
  if (loads) return isUnchecked(path) && impact !== 'fatal' ? 'open' : 'overruled';
  return impact === 'fatal' ? 'upheld' : 'open';
}

/** What the installed Codex says to each finding that rests on the snapshot, tried in a config of its own. */
export class Rulings {
  private readonly known = new Map<string, Ruling>();
  private readonly pending = new Map<string, { finding: Finding; text: string }>();

  /** A finding with no ruling yet stands on the snapshot's word, and is put down for the next hearing. */
  review(finding: Finding, setup: Setup): Finding | undefined {
    if (!finding.fromSnapshot) return finding;
    const key = `${finding.id} ${formatKey(finding.path ?? [])} ${finding.file}`;
    const ruling = this.known.get(key);
    if (ruling === undefined && !this.pending.has(key) && this.known.size + this.pending.size < MAX_CASES) {
      this.pending.set(key, { finding, text: formatDocument(caseFor(finding, setup)) });
    }
    return ruling === 'overruled' ? undefined : { ...finding, fromSnapshot: ruling !== 'upheld' };
  }

  /** Resolves to whether anything new was learnt. */
  async hear(): Promise<boolean> {
    const cases = [...this.pending];
    this.pending.clear();
    for (const [key] of cases) this.known.set(key, 'open');
    if (cases.length === 0) return false;
    const heard = await askCodex((codex) =>
      inTurns(cases, async ([key, { finding, text }]) => {
        this.known.set(key, rulingOn(finding, await loadStrictly(codex, text)));
      }),
    );
    return Array.isArray(heard);
  }
}
