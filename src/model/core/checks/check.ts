import { type KeyPath, type Leaf, leavesMatching, type TomlTable, type TomlValue } from '../../../toml/values.ts';
import type { Catalog } from '../catalog.ts';
import type { Effect } from '../config/effect.ts';
import type { Resolution, ResolutionPair } from '../config/resolve.ts';
import type { ConfigFile, Setup } from '../config/setup.ts';
import type { Place } from '../failure.ts';
import type { Host } from '../machine.ts';
import type { Shape } from '../schema.ts';
import type { Finding, FindingId, Impact } from './finding.ts';
import { atKey, atTop, topFile } from './fixes.ts';

/** One problem that a check found. `findingOf` adds the check's id, and the check's default impact if none is set. */
export interface Fault<I extends Impact = never> extends Omit<Finding, 'id' | 'impact' | 'isRisk'> {
  id?: never;
  impact?: I;
  /** If set, the fault is reported under the id of `check`, and not under that of the check that found it. */
  check?: Check;
}

/** A fault without its file and line, which `forEach` adds. Set `path` to blame a key other than the checked one. */
export type Remark<I extends Impact = never> = Omit<Fault<I>, 'file'>;

/** Declares one kind of finding and how to find it. docs/findings.md is generated from these declarations. */
export interface Check<I extends Impact = Impact> {
  id: FindingId;
  /** The impact of this check's faults. If a list is given, each fault may pick one, and the first is the default. */
  impact: I | readonly [I, ...I[]];
  isRisk?: true;
  /**
   * When the check runs. Order matters, since only the first finding for a key is kept. `early` checks run before the
   * schema's checks, and `late` ones after the ordinary checks. `doctor` checks run last. Saving a change skips them,
   * since they search the disk or find faults that no single change causes.
   */
  stage?: 'early' | 'late' | 'doctor';
  /** For the docs: what Codex does about the fault. */
  codexDoes: string;
  /** For the docs: what `doctor --fix` does about the fault. */
  fixDoes?: string;
  /** Finds the faults. Left out if other code, such as another check, reports this kind of fault. */
  find?(input: CheckInput): (Fault<NoInfer<I>> | Finding)[];
}

export function defineCheck<I extends Impact>(
  id: string,
  impact: Check<I>['impact'],
  rest: Omit<Check<I>, 'id' | 'impact'>,
): Check<I> {
  return { id: id as FindingId, impact, ...rest };
}

/** Copies a check with a different `find`, so that several modules can report under one id, such as `bad-value`. */
export function extendCheck<I extends Impact>(
  check: Check<I>,
  own: Pick<Check<NoInfer<I>>, 'stage' | 'find'>,
): Check<I> {
  return { ...check, ...own };
}

export function findingOf<I extends Impact>(finder: Check<I>, { check, ...fault }: Fault<NoInfer<I>>): Finding {
  const { id, impact, isRisk }: Check = check ?? finder;
  const usual = typeof impact === 'string' ? impact : impact[0];
  return { ...fault, id, impact: fault.impact ?? usual, ...(isRisk && { isRisk }) };
}

/** Makes helpers such as `eachFile`, which run a callback on each item. `placeOf` gives each fault a file and line. */
export function forEach<Item>(itemsIn: (input: CheckInput) => Item[], placeOf: (item: Item, path?: KeyPath) => Place) {
  return <Found extends Remark<Impact> | Finding>(
    find: (item: Item, input: CheckInput) => Found | Found[] | undefined,
  ) =>
    (input: CheckInput): (Found & Place)[] =>
      itemsIn(input).flatMap((item) => {
        const faults = ([] as Found[]).concat(find(item, input) ?? []);
        return faults.map(
          (fault) => ({ ...fault, ...(!('file' in fault) && placeOf(item, fault.path)) }) as Found & Place,
        );
      });
}

const atItem = (item: { file: ConfigFile; path?: KeyPath }, path = item.path): Place =>
  path ? atKey(item.file, path) : { file: item.file.path };

export const eachLaunch = forEach(({ resolutions }) => resolutions, atTop);
export const eachFile = forEach(({ views }): FileView[] => views, atItem);
export const eachValue = forEach(({ entries }): ConfigEntry[] => entries, atItem);

/** A config value, with the file that sets it and the merged settings that Codex has when it loads that file. */
export type Setting = FileView & Leaf;

type Judge<Found> = (setting: Setting, input: CheckInput) => Found | Found[] | undefined;

const valuesAt = (data: TomlTable, keys: string | string[]): Leaf[] =>
  [keys].flat().flatMap((key) => leavesMatching(data, key.split('.')));

/** Builds a check's `find`, which calls `judge` on each file's value for `keys`, such as `mcp_servers.*.url`. */
export function whereWritten<Found extends Remark<Impact>>(keys: string | string[], judge: Judge<Found>) {
  const settingsIn = (view: FileView) => valuesAt(view.file.doc.data, keys).map((leaf) => ({ ...view, ...leaf }));
  return forEach<Setting>(({ views }) => views.flatMap(settingsIn), atItem)(judge);
}

/** Builds a check's `find`, which calls `judge` on the value of `keys` after all config files are merged. */
export function whereMerged<Found extends Remark<Impact>>(keys: string | string[], judge: Judge<Found>) {
  const settingsIn = (given: Resolution) =>
    valuesAt(given.merged, keys).map((leaf) => ({ given, file: topFile(given, leaf.path), ...leaf }));
  return forEach<Setting>(({ resolutions }) => resolutions.flatMap(settingsIn), atItem)(judge);
}

export interface ConfigEntry {
  file: ConfigFile;
  path: KeyPath;
  value: TomlValue;
  /** The type of value that the key accepts. Undefined if our copy of Codex's schema lacks the key. */
  shape: Shape | undefined;
}

/** A config file, and the settings that result from merging it over the lower-priority files. */
export interface FileView {
  file: ConfigFile;
  given: Resolution;
}

/** The input of every check, computed once for all of them. */
export interface CheckInput {
  setup: Setup;
  /** One view for each existing config file: the user's `config.toml`, the profiles and the project's files. */
  views: FileView[];
  entries: ConfigEntry[];
  /** The settings that `codex` uses in the working folder when it is started without `--profile`. */
  here: Resolution;
  /** The resolved settings for each combination of config files that Codex may be started with. */
  resolutions: Resolution[];
  catalog: Catalog;
  host: Host;
  /** Lists what a config change newly allows. It is passed in because checks may not import `model/engine`. */
  effectsOf(launches: readonly ResolutionPair[]): Effect[];
  listEffects(effects: readonly Effect[]): string;
}
