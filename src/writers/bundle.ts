import { type BundleFile, heldBackName, holdsSettings, type LeftBehind } from '../model/bundle/collect.ts';
import { filesNamedBy } from '../model/bundle/named.ts';
import { dataWithout, editSettings, settingsFile } from '../model/bundle/settings.ts';
import { type Change, inFile } from '../model/core/config/change.ts';
import { fileKindOf, isConfigKind, isTextDocument } from '../model/core/config/files.ts';
import { assertParsed, type ConfigFile, configFile, type Setup, sourceAt } from '../model/core/config/setup.ts';
import { inCodexHome } from '../model/core/machine.ts';
import { machineStateIn } from '../model/engine/machine-state.ts';
import { localTickChanges } from '../model/subjects/access/index.ts';
import { removingWithTrust } from '../model/subjects/hooks/index.ts';
import { sharedSections } from '../model/subjects/instructions/index.ts';
import { rulesFileToWrite, userRulesFolder } from '../model/subjects/rules/index.ts';
import { leftOut, withoutLocalSettings } from './apply.ts';
import {
  type Clash,
  eachVersion,
  type Judge,
  type MergedText,
  mergeLines,
  type Side,
  splitLines,
  type Versions,
} from './merge/lines.ts';
import { mergeRules } from './merge/rules.ts';
import { mergeSettings, sameSettings } from './merge/settings.ts';
import { makePlan } from './plan.ts';

/** A file from an exported folder. Its `text` is undefined if the file was deleted there since the last `apply`. */
export type ArrivingFile = Pick<BundleFile, 'name'> & Partial<BundleFile>;

export interface Arrival {
  files: readonly ArrivingFile[];
  /** The text of each file at the last `apply`, by file name. Undefined if this folder was never applied here. */
  applied?: ReadonlyMap<string, string>;
  /** The names of items that the export had to leave out. `apply` must not treat their absence as a deletion. */
  heldBack: readonly string[];
  /** Whether the exported folder also overwrites changes that were made only on this machine. */
  replace?: boolean;
  /** Chooses the version to keep when this machine and the exported folder both changed the same thing. */
  answer?(conflict: LeftBehind): Side;
}

interface MergedFile {
  changes: Change[];
  base: string | undefined;
}

export const pathInHome = ({ machine }: Setup, { name }: ArrivingFile): string => inCodexHome(machine, name);

/** Whether a file can mix local entries with entries from the exported folder, as `config.toml` can. */
const isShared = (name: string): boolean =>
  /^(config\.toml|hooks\.json|AGENTS(\.override)?\.md|rules\/[^/]*\.rules)$/.test(name);

/** Merges an exported config, agent role or `hooks.json` into the local one. On a first `apply`, the export wins. */
function mergeDataFile(setup: Setup, file: ArrivingFile, known: string | undefined, judge: Judge): MergedFile {
  const path = pathInHome(setup, file);
  const read = (text: string | undefined): ConfigFile => assertParsed(settingsFile(path, text || undefined));
  const [own, given] = [read(sourceAt(setup, path).text), read(file.text)];
  const { data } = own.doc;
  const theirs = withoutLocalSettings(given, data, 'bundle');
  // A local file that is missing, or holds only machine state such as project trust, is merged as on a first `apply`.
  const settings = dataWithout(data, machineStateIn(data, 'bundle'));
  const isEmpty = !own.text?.trim();
  const isNew = known === undefined || (file.name === 'hooks.json' ? isEmpty : Object.keys(settings).length === 0);
  // Local secrets and the like were removed from `theirs`. Remove them from the merge base too, or the merge would
  // think that the exported file had deleted them.
  const old = dataWithout(configFile(path, isNew ? '' : known).doc.data, leftOut(given.doc.data, data, 'bundle'));
  const writing = (text: string | undefined): Change[] => [{ op: 'write', file: path, text }];
  if (file.text === undefined && !isShared(file.name)) {
    const side = judge(undefined, [known, sameSettings(old, settings) ? known : (own.text ?? ''), undefined]);
    return { changes: side === 'theirs' ? writing(undefined) : [], base: side === 'open' ? known : undefined };
  }
  const firstTime: Judge = (_, [, mine, coming]) => (coming === undefined || coming === mine ? 'own' : 'theirs');
  const { edits, removals, base } = mergeSettings(old, data, theirs.doc, isNew ? firstTime : judge);
  // An empty or missing local file gets the whole exported text. An empty `config.toml` is not worth writing, but an
  // empty profile is, since Codex can select it.
  if (isEmpty && file.text !== undefined)
    return { changes: file.name === 'config.toml' && !theirs.text ? [] : writing(theirs.text ?? ''), base };
  const changes = [...inFile(path, edits), ...removingWithTrust(setup, path, removals)];
  if (isConfigKind(fileKindOf(setup, path))) return { changes, base };
  // A plan can edit single keys only in config files, so an agent role file or `hooks.json` is written whole.
  const records = changes.filter((change) => change.file !== path);
  return { changes: [...writing(editSettings(own, [...edits, ...removals]).text), ...records], base };
}

const inProse: Clash = (shared) => shared.length > 0;

/** In a script, two changes conflict if their line ranges overlap, or if both insert at the same place. */
const inCode: Clash = (_, a, b) => (a.start < b.end && b.start < a.end) || (a.start === b.start && a.end === b.end);

function mergedText(name: string, versions: Versions<string | undefined>, judge: Judge): Partial<MergedText> {
  const [known, own, theirs] = versions;
  if (own === undefined || own.trim() === '' || own === theirs) return { text: theirs, base: theirs };
  if (isShared(name) && own !== known) {
    if (name.endsWith('.rules')) return mergeRules(known, own, theirs ?? '', judge);
    const texts = [known ?? sharedSections(own, theirs ?? ''), own, theirs ?? ''] as const;
    return mergeLines(eachVersion(texts, splitLines), inProse, () => judge(undefined, texts));
  }
  let side: Side | undefined;
  const settle = (): Side => (side ??= judge(undefined, versions));
  if (known !== undefined && theirs !== undefined && new Set(versions).size === 3) {
    const merged = mergeLines(
      eachVersion([known, own, theirs], splitLines),
      isTextDocument(name) ? inProse : inCode,
      settle,
    );
    // A partly merged script could be broken, so a script gets either all of the exported changes or none.
    if (isTextDocument(name) || side === undefined || side === 'theirs') return merged;
  }
  return { text: settle() === 'theirs' ? theirs : own, base: settle() === 'open' ? known : theirs };
}

function mergeFile(setup: Setup, file: ArrivingFile, { applied, replace }: Arrival, judge: Judge): MergedFile {
  const { name, isExecutable } = file;
  const path = pathInHome(setup, file);
  const { text: own } = assertParsed(
    fileKindOf(setup, path) === 'rules' && isShared(name)
      ? rulesFileToWrite(setup, userRulesFolder(setup), name.slice('rules/'.length))
      : sourceAt(setup, path),
  );
  if (own === undefined && file.text === undefined) return { changes: [], base: undefined };
  const known = applied?.get(name);
  if (holdsSettings(name) || name === 'hooks.json') return mergeDataFile(setup, file, known ?? (applied && ''), judge);
  const { text, base } = mergedText(name, [replace && !isShared(name) ? own : known, own, file.text], judge);
  const left = file.text === undefined && !text?.trim() ? undefined : text;
  const form = isExecutable ? { mode: 0o700 } : undefined;
  return { changes: left === own ? [] : [{ op: 'write', file: path, text: left, form }], base };
}

/** Lists the user's config and hook files, and every file that they refer to, directly or through a script. */
function filesInUse(setup: Setup): Set<string> {
  const paths = new Set([setup.user, setup.userHooks, ...setup.overlays.values()].map(({ path }) => path));
  for (const path of paths) {
    const { text } = sourceAt(setup, path);
    for (const named of text ? filesNamedBy(path, text, setup.machine) : []) paths.add(named.path);
  }
  return paths;
}

/** Does a three-way merge of an exported folder into Codex's home. `setup` must already hold the affected files. */
export function mergeBundle(setup: Setup, arrival: Arrival) {
  const { files, heldBack, replace, answer } = arrival;
  const applied = new Map<string, string>();
  const [kept, conflicts]: [LeftBehind[], LeftBehind[]] = [[], []];
  const judgeIn =
    (file: string): Judge =>
    (what, [base, own, theirs]) => {
      if (own === theirs || (base ?? theirs) === undefined) return 'own';
      if (theirs === undefined && heldBack.includes(heldBackName(setup.machine, file, what))) return 'open';
      if (own === base || replace) return 'theirs';
      if (theirs === base) {
        kept.push({ file, what, reason: 'you changed it here; --replace takes it back' });
        return 'own';
      }
      const [here, there] = [own, theirs].map((version) => (version === undefined ? 'deleted' : 'changed'));
      const conflict = { file, what, reason: `${here} here, and ${there} in the folder` };
      const side = answer?.(conflict) ?? 'open';
      if (side === 'open') conflicts.push(conflict);
      return side;
    };
  const merge = (file: ArrivingFile, isInUse = false): Change[] => {
    const stays = isInUse || (file.text === undefined && heldBack.includes(file.name));
    const { changes, base } = stays
      ? { changes: [], base: arrival.applied?.get(file.name) }
      : mergeFile(setup, file, arrival, judgeIn(file.name));
    if (base !== undefined) applied.set(file.name, base);
    return changes;
  };
  const kindOf = (path: string) => fileKindOf(setup, path);
  const lost = files.filter((file) => file.text === undefined && kindOf(pathInHome(setup, file)) === 'named');
  const changes = files.flatMap((file) => (lost.includes(file) ? [] : merge(file)));
  const { after, updates } = makePlan(setup, changes);
  // Keep a script that was deleted from the exported folder if a local hook or setting still refers to it.
  const inUse = lost.length > 0 ? filesInUse(after) : undefined;
  const deletions = lost.flatMap((file) => merge(file, inUse?.has(pathInHome(setup, file))));
  // Options such as `--allow caches` need this machine's paths. Recompute those paths only in configs that the merge
  // changes, or `apply` would show a diff whenever the user installs a new tool.
  const configs = updates.filter((update) => update.after !== undefined && isConfigKind(kindOf(update.path)));
  const local = configs.flatMap(({ path }) => localTickChanges(after, path));
  return { changes: [...changes, ...deletions, ...local], applied, kept, conflicts };
}
