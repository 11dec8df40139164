import { SNAPSHOT_CATALOG } from '../../model/core/catalog.ts';
import { type Check, type CheckInput, defineCheck, type Fault, findingOf } from '../../model/core/checks/check.ts';
import { UNKNOWN_KEY } from '../../model/core/checks/common.ts';
import { type Finding, identityOf, MAX_FIXES } from '../../model/core/checks/finding.ts';
import { atKey, commentOutFix, topFile } from '../../model/core/checks/fixes.ts';
import { onceTrusted } from '../../model/core/config/access.ts';
import { resolve, resolveAll, resolveUpTo } from '../../model/core/config/resolve.ts';
import { fileAt, fileExists, ownFiles, placeOf, type Setup } from '../../model/core/config/setup.ts';
import { withoutTrust } from '../../model/core/config/trust.ts';
import { KEYMAP_KEY } from '../../model/core/keys/display.ts';
import { FEATURES_KEY } from '../../model/core/keys/features.ts';
import { LEGACY_PROFILES_KEY } from '../../model/core/keys/profiles.ts';
import { distinctRejections, rejectionError, type Unchecked, type Verdict } from '../../model/core/verdict.ts';
import { isOlder } from '../../model/core/versions.ts';
import { blamedFile, describeStart, type StartResult } from '../../model/engine/start-faults.ts';
import { isAccessKey } from '../../model/subjects/access/index.ts';
import { brokenRules, checkedRulesFiles, parseRules } from '../../model/subjects/rules/index.ts';
import { aloneInConfig, loadStrictly } from '../../system/codex/loads.ts';
import { parseWithCodex } from '../../system/codex/rules.ts';
import { askCodex, type Codex, mapConcurrently } from '../../system/codex/run.ts';
import { startPart } from '../../system/codex/starts.ts';
import { applyToData, type Edit } from '../../toml/edits.ts';
import { formatKey, keyPart } from '../../toml/keys.ts';
import { memoize } from '../../toml/memoize.ts';
import { entriesAt, sameValue, type TomlValue, valueAt } from '../../toml/values.ts';
import { formatValue } from '../../toml/write/format.ts';

const CODEX_REJECTS = defineCheck('codex-rejects', 'fatal', {
  codexDoes: 'Stops for a reason that no check knows',
});

const KEYMAP_CLASH = defineCheck('keymap-clash', 'fatal', {
  codexDoes: 'Stops when two actions have one key',
});

const SANDBOX_FAILS = defineCheck('sandbox-fails', 'fatal', {
  codexDoes: 'Loads the config, and then cannot run any command here',
});

/** The checks for faults that only the installed Codex can find, by loading the files or by starting. */
export const CODEX_CHECKS: readonly Check[] = [CODEX_REJECTS, KEYMAP_CLASH, SANDBOX_FAILS];

/** Splits a dotted key from Codex's error text into a path. A name may contain dots, so `data` guides the split. */
function pathOfDottedKey(dotted: string, data: TomlValue): string[] | undefined {
  for (const [key, value] of entriesAt(data, [])) {
    const rest =
      dotted === key ? [] : dotted.startsWith(`${key}.`) && pathOfDottedKey(dotted.slice(key.length + 1), value);
    if (rest) return [key, ...rest];
  }
  return undefined;
}

/** Turns each of Codex's error messages into a finding, at the line of the key that the message names. */
export function rejectionFindings(verdict: Verdict, setup: Setup): Finding[] {
  const rejections = verdict.state === 'rejects' ? verdict.rejections : [];
  return distinctRejections(rejections).map((rejection) => {
    const { place, key = '', profile } = rejection;
    const resolution = resolve(setup, profile);
    const policy = /\brequirements\b/.test(rejection.message) ? setup.requirements.path || undefined : undefined;
    const path = policy ? undefined : pathOfDottedKey(key, resolution.merged);
    const file =
      place?.file ?? policy ?? (setup.overlays.get(profile ?? '') ?? resolution.layers.at(-1)?.file ?? setup.user).path;
    return findingOf(CODEX_REJECTS, {
      ...(path ? placeOf(topFile(resolution, path), path) : { file, line: place?.line }),
      message: rejectionError(rejection).message,
      remedy: 'Correct the setting that it names.',
    });
  });
}

/** Asks Codex to parse each rules file that has passed our own parser. */
export async function rulesRejections(setup: Setup): Promise<Finding[] | Unchecked> {
  const files = checkedRulesFiles(setup).filter(({ source }) => !source.isLink && !parseRules(source).faults[0]);
  const answer = files.length > 0 ? await parseWithCodex(files.map(({ source }) => source)) : { faults: [] };
  const skippedAt = (path: string) => files.find(({ source }) => source.path === path)?.skipped;
  return 'state' in answer ? answer : answer.faults.map((fault) => brokenRules(fault, skippedAt(fault.file)));
}

/** Tests Codex's sandbox and key bindings, with no profile and with each profile. Returns `[]` if Codex cannot run. */
export async function startWithEachProfile(setup: Setup): Promise<StartResult[]> {
  // Test a repository as if it were trusted: a real session first asks about trust, and either answer allows writes.
  const launches = resolveAll(setup).map((launch) => (setup.project.repository ? onceTrusted(launch) : launch));
  const parts = ['sandbox', 'keymap'] as const;
  const starts = await askCodex((codex) => Promise.all(parts.map((part) => startPart(codex, part, launches))));
  return 'state' in starts ? [] : starts.flat();
}

/** Turns each distinct failure to start into a finding, unless a finding in `known` already explains the failure. */
export function startFindings(starts: readonly StartResult[], setup: Setup, known: readonly Finding[]): Finding[] {
  const isExplained = known.some(
    ({ impact, path = [], id }) =>
      (impact === 'fatal' && ['codex-rejects', 'bad-policy', 'policy-conflict'].includes(id)) ||
      ((impact === 'fatal' || impact === 'unusable') && isAccessKey(path)),
  );
  return starts.flatMap((start, index): Finding | [] => {
    const { part, profile, fault } = start;
    if (fault === undefined || isExplained || starts.findIndex((other) => other.fault === fault) < index) return [];
    const launch = resolve(setup, profile);

    if (part === 'keymap')
      return findingOf(KEYMAP_CLASH, { ...placeOf(topFile(launch, KEYMAP_KEY), KEYMAP_KEY), ...describeStart(start) });
    // Report only the file and no line number, since Codex does not say which access setting is at fault.
    const suspect = start.failsAnyway ? setup.machine.cwd : (launch.access.selections[0]?.file ?? setup.user.path);
    return findingOf(SANDBOX_FAILS, { file: blamedFile(setup.machine, fault) ?? suspect, ...describeStart(start) });
  });
}

/** Whether the installed Codex agrees with one of our findings. */
type Answer = 'confirmed' | 'refuted' | 'unsure';

const textOf = memoize((list: TomlValue[]) => formatValue(list));

/** Tests a finding by making Codex load a config that holds only the key that the finding is about. */
async function probe(codex: Codex, { id, impact, file, path = [] }: Finding, setup: Setup): Promise<Answer> {
  // An array's item cannot be tested without its array, so cut the key off at the first array.
  const key = keyPart(path);
  const value = valueAt(fileAt(setup, file).doc.data, key) ?? '';
  const load = (tried: string[]) => loadStrictly(codex, aloneInConfig(tried, value));
  // Our built-in list has every feature flag of one Codex version, so for that version there is no need to ask Codex.
  const isFlag = path.length === 2 && path[0] === FEATURES_KEY;
  if (id === 'unknown-key' && isFlag && codex.version === SNAPSHOT_CATALOG.version) return 'confirmed';
  const { loads, unknownKey, isIncomplete } = await load(key);
  // The finding says that Codex rejects this value. It is refuted if Codex loads, or fails for another reason.
  if (id !== 'unknown-key')
    return loads || unknownKey || (isIncomplete && id === 'bad-value') ? 'refuted' : 'confirmed';
  if (unknownKey) return 'confirmed';
  if (!loads) return impact === 'fatal' ? 'confirmed' : 'unsure';
  if (path.length === 1 || impact === 'fatal') return 'refuted';
  // Codex loaded the key, but in some tables it accepts any key. The finding is refuted only if a made-up key fails.
  const madeUp = [...key.slice(0, -1), 'codex_setup_probe'];
  return key.length === path.length && !(await load(madeUp)).loads ? 'refuted' : 'unsure';
}

/**
 * Asks the installed Codex to confirm findings that rely on our built-in list of Codex's keys. Our checks are
 * synchronous, so `review` only queues each finding. `run` then gets Codex's answers for the next pass of the checks.
 */
export class KeyProbes {
  /** Checks added by `findIgnored`. They report keys that we know of but the installed Codex ignores. */
  readonly checks: Check[] = [];
  private readonly answers = new Map<string, Answer>();
  private readonly queue = new Map<string, (codex: Codex) => Promise<Answer>>();

  /** Drops a finding that Codex has refuted. A confirmed finding loses its `fromSnapshot` (unconfirmed) mark. */
  review(finding: Finding, setup: Setup): Finding | undefined {
    if (!finding.fromSnapshot) return finding;
    // Codex tests a list as a whole, so all findings about one list share an answer until the list changes.
    const key = keyPart(finding.path ?? []);
    const list = key.length < (finding.path?.length ?? 0) && valueAt(fileAt(setup, finding.file).doc.data, key);
    const identity = identityOf({ ...finding, path: key }) + (Array.isArray(list) ? finding.impact + textOf(list) : '');
    const answer = this.answers.get(identity);
    if (answer === undefined && !this.queue.has(identity) && this.answers.size + this.queue.size < MAX_FIXES)
      this.queue.set(identity, (codex) => probe(codex, finding, setup));
    return answer === 'refuted' ? undefined : { ...finding, fromSnapshot: answer !== 'confirmed' };
  }

  /** Asks Codex about each queued finding. Resolves to false if the queue was empty or Codex could not be asked. */
  async run(): Promise<boolean> {
    const probes = [...this.queue];
    this.queue.clear();
    if (probes.length === 0) return false;
    // Record each question as unsure first, so that it is not queued again if Codex is missing or fails.
    for (const [identity] of probes) this.answers.set(identity, 'unsure');
    const result = await askCodex((codex) =>
      mapConcurrently(probes, async ([identity, ask]) => this.answers.set(identity, await ask(codex))),
    );
    return Array.isArray(result);
  }

  /** Looks for keys that are in our built-in list but unknown to the installed Codex. `setup` must load in Codex. */
  async findIgnored(setup: Setup): Promise<boolean> {
    const found = await askCodex(async (codex) => {
      const paths = codex.version === SNAPSHOT_CATALOG.version ? [] : await keysUnknownTo(codex, setup);
      if (paths.length > 0) this.checks.push(ignoredKeysCheck(paths, codex.version));
      return paths.length > 0;
    });
    return found === true;
  }
}

/** Stop after finding this many ignored keys. Codex names only one unknown key per run, so each costs a run. */
const MAX_KEYS = 30;

async function keysUnknownTo(codex: Codex, setup: Setup): Promise<string[][]> {
  const found: string[][] = [];
  const removalOf = (path: string[]): Edit => ({ op: 'remove', path });
  for (const file of ownFiles(setup).filter(fileExists)) {
    const settings = withoutTrust(resolveUpTo(setup, file.path).merged);
    while (found.length < MAX_KEYS) {
      const rest = applyToData(settings, [[LEGACY_PROFILES_KEY], ...found].map(removalOf));
      const path = pathOfDottedKey((await loadStrictly(codex, rest)).unknownKey ?? '', rest);
      if (!path) break;
      found.push(path);
    }
  }
  return found;
}

function ignoredKeysCheck(paths: string[][], version: string): Check {
  // Do not remove a key that is merely too new for this Codex: the user's other machines may need it.
  const isTooNew = isOlder(version, SNAPSHOT_CATALOG.version);
  const remedy = isTooNew
    ? `Codex ${SNAPSHOT_CATALOG.version} reads it. Upgrade to use it.`
    : 'It is retired. Remove it.';
  const find = ({ entries }: CheckInput): Fault[] =>
    entries
      // Skip keys that our built-in list lacks too. The `unknown-key` check reports those, and may have a better fix.
      .filter((entry) => entry.shape && paths.some((path) => sameValue(path, entry.path.map(String))))
      .map(({ file, path }) => ({
        ...atKey(file, path),
        message: `Codex ${version} ignores ${formatKey(path)}.`,
        remedy,
        fixes: isTooNew ? [] : [commentOutFix(file, path)],
      }));
  return { ...UNKNOWN_KEY, find };
}
