import { SNAPSHOT_CATALOG } from '../../model/catalog.ts';
import { type Finding, MAX_FIXES } from '../../model/checks/finding.ts';
import { fileAt, type Setup } from '../../model/config/setup.ts';
import { inTurns } from '../../system/codex/loads.ts';
import { askCodex, type Codex } from '../../system/codex/run.ts';
import { loadStrictly, type StrictAnswer } from '../../system/codex/strict.ts';
import { formatDocument } from '../../toml/format.ts';
import { formatKey, keyPart } from '../../toml/keys.ts';
import { type TomlValue, valueAt } from '../../toml/values.ts';
import { aloneInConfig } from '../../writers/set.ts';

type ProbeOutcome = 'upheld' | 'overruled' | 'open';

interface Case {
  finding: Finding;
  /** An array is tried whole, since an item cannot stand alone. */
  key: string[];
  value: TomlValue;
}

function caseFor(finding: Finding, setup: Setup): Case {
  const { file, path = [] } = finding;
  const key = keyPart(path);
  return { finding, key, value: valueAt(fileAt(setup, file).doc.data, key) ?? '' };
}

async function probeKey(codex: Codex, { finding: { id, impact, path = [] }, key, value }: Case): Promise<ProbeOutcome> {
  // The snapshot has this very release's list of flags, and old configs hold many stale ones.
  const isStaleFlag = id === 'unknown-key' && path.length === 2 && path[0] === 'features';
  if (isStaleFlag && codex.version === SNAPSHOT_CATALOG.version) return 'upheld';
  const tried = (name: string[]): Promise<StrictAnswer> =>
    loadStrictly(codex, formatDocument(aloneInConfig(name, value)));
  const { loads, unknownKey, isIncomplete } = await tried(key);
  if (id !== 'unknown-key') return loads || unknownKey || (isIncomplete && id === 'bad-value') ? 'overruled' : 'upheld';
  if (unknownKey) return 'upheld';
  if (!loads) return impact === 'fatal' ? 'upheld' : 'open';
  if (path.length === 1) return 'overruled';
  // Strict mode passes every key in some tables, and which ones differs by release. A made-up key tells.
  const isChecked = key.length === path.length && !(await tried([...key.slice(0, -1), 'codex_setup_probe'])).loads;
  return isChecked || impact === 'fatal' ? 'overruled' : 'open';
}

/** What the installed Codex says to each finding that rests on the snapshot, tried in a config of its own. */
export class KeyProbes {
  private readonly known = new Map<string, ProbeOutcome>();
  private readonly pending = new Map<string, Case>();

  /** A finding with no ruling yet stands on the snapshot's word, and is put down for the next hearing. */
  review(finding: Finding, setup: Setup): Finding | undefined {
    if (!finding.fromSnapshot) return finding;
    const key = `${finding.id} ${formatKey(finding.path ?? [])} ${finding.file}`;
    const ruling = this.known.get(key);
    if (ruling === undefined && !this.pending.has(key) && this.known.size + this.pending.size < MAX_FIXES) {
      this.pending.set(key, caseFor(finding, setup));
    }
    return ruling === 'overruled' ? undefined : { ...finding, fromSnapshot: ruling !== 'upheld' };
  }

  /** Resolves to whether anything new was learnt. */
  async run(): Promise<boolean> {
    const cases = [...this.pending];
    this.pending.clear();
    for (const [key] of cases) this.known.set(key, 'open');
    if (cases.length === 0) return false;
    const heard = await askCodex((codex) =>
      inTurns(cases, async ([key, one]) => {
        this.known.set(key, await probeKey(codex, one));
      }),
    );
    return Array.isArray(heard);
  }
}
