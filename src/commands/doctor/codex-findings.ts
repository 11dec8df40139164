import { type Check, defineCheck, findingOf } from '../../model/core/checks/check.ts';
import type { Finding } from '../../model/core/checks/finding.ts';
import { topFile } from '../../model/core/checks/fixes.ts';
import { onceTrusted } from '../../model/core/config/access.ts';
import { resolve, resolveAll } from '../../model/core/config/resolve.ts';
import { placeOf, type Setup } from '../../model/core/config/setup.ts';
import { KEYMAP_KEY } from '../../model/core/keys/display.ts';
import { describeRejection, distinctRejections, type Unchecked, type Verdict } from '../../model/core/verdict.ts';
import { blamedFile, describeStart, type StartResult } from '../../model/engine/start-faults.ts';
import { isAccessKey } from '../../model/subjects/access/index.ts';
import { brokenRules, checkedRulesFiles, parseRules } from '../../model/subjects/rules/index.ts';
import { parseWithCodex } from '../../system/codex/rules.ts';
import { askCodex } from '../../system/codex/run.ts';
import { startPart } from '../../system/codex/starts.ts';
import { entriesAt, type TomlValue } from '../../toml/values.ts';

/** Splits a dotted key from Codex's error text into a path. A name may contain dots, so `data` guides the split. */
export function pathOfDottedKey(dotted: string, data: TomlValue): string[] | undefined {
  for (const [key, value] of entriesAt(data, [])) {
    const rest =
      dotted === key ? [] : dotted.startsWith(`${key}.`) && pathOfDottedKey(dotted.slice(key.length + 1), value);
    if (rest) return [key, ...rest];
  }
  return undefined;
}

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
      message: describeRejection(rejection),
      remedy: 'Correct the setting that it names.',
    });
  });
}

/** Has Codex parse the rules files in which our own parser finds no fault. */
export async function rulesRejections(setup: Setup): Promise<Finding[] | Unchecked> {
  const files = checkedRulesFiles(setup).filter(({ source }) => !source.isLink && !parseRules(source).faults[0]);
  const answer = files.length > 0 ? await parseWithCodex(files.map(({ source }) => source)) : { faults: [] };
  const skippedAt = (path: string) => files.find(({ source }) => source.path === path)?.skipped;
  return 'state' in answer ? answer : answer.faults.map((fault) => brokenRules(fault, skippedAt(fault.file)));
}

/** Tests that Codex's sandbox and key bindings start, with and without each profile. Empty if Codex cannot run. */
export async function startEveryWay(setup: Setup): Promise<StartResult[]> {
  // Test a repository as if it were trusted. Codex asks about trust first, and either answer lets commands write.
  const launches = resolveAll(setup).map((launch) => (setup.project.repository ? onceTrusted(launch) : launch));
  const starts = await askCodex((codex) =>
    Promise.all([startPart(codex, 'sandbox', launches), startPart(codex, 'keymap', launches)]),
  );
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
