import { SNAPSHOT_CATALOG } from '../model/core/catalog.ts';
import { type Finding, findingMessage, type Impact, identityOf, type Message } from '../model/core/checks/finding.ts';
import { onceTrusted } from '../model/core/config/access.ts';
import type { KeyChange } from '../model/core/config/change.ts';
import { findFileKind, isConfigKind, isProjectFile, profileAt } from '../model/core/config/files.ts';
import { originsOf, withoutSkipped } from '../model/core/config/layers.ts';
import { type Resolution, resolveAll, resolveUpTo, whyNoEffect } from '../model/core/config/resolve.ts';
import { type ConfigFile, fileAt, ownFiles, placeOf, type Setup, sourceAt } from '../model/core/config/setup.ts';
import { withoutTrust } from '../model/core/config/trust.ts';
import { SANDBOX_WORKSPACE_WRITE } from '../model/core/keys/access.ts';
import { type Host, shortPlace } from '../model/core/machine.ts';
import { denyRules, sameTarget, sandboxModePolicy } from '../model/core/sandbox/policy.ts';
import { secretsIn } from '../model/core/secrets/mask.ts';
import type { CodexOpinion, Verdict } from '../model/core/verdict.ts';
import { counted, listOf } from '../model/core/words.ts';
import { runChecks } from '../model/engine/checks.ts';
import { listEffects } from '../model/engine/effects.ts';
import { asCaveat, type Review, type Risk } from '../model/engine/review.ts';
import { denialCost, lostDenials, nameRules, UNWORKABLE_DENIAL, widenings } from '../model/subjects/access/index.ts';
import { parseRules, secretsInCommand } from '../model/subjects/rules/index.ts';
import { formatKey, keyPart } from '../toml/keys.ts';
import { isTable, leavesOf, sameValue, valueAt } from '../toml/values.ts';
import type { Plan } from './plan.ts';

/** If a plan changes a project's config, treats the project as trusted. Otherwise the checks would skip that file. */
export function withProjectTrusted(plan: Plan): Plan {
  if (!plan.updates.some(({ path }) => isProjectFile(plan.before, path))) return plan;
  return { ...plan, before: { ...plan.before, assumeTrust: true }, after: { ...plan.after, assumeTrust: true } };
}

type PlanFindings = Record<'introduced' | 'existing', Finding[]>;

/** Returns a `Host` that sees the files as if the plan were saved. A config may name a file that the plan creates. */
function asPlanned(host: Host, { texts }: Setup): Host {
  const kindOf: Host['kindOf'] = (path) => {
    const file = texts.get(path);
    return !file || file.fault ? host.kindOf(path) : file.text === undefined ? 'missing' : 'file';
  };
  return { ...host, kindOf };
}

/** The findings after a plan, split into those that it introduces and those that were there before. */
export function judgePlan({ before, after }: Plan, host: Host): PlanFindings {
  const findingsIn = (setup: Setup): Finding[] =>
    runChecks(withoutSkipped(setup, after), SNAPSHOT_CATALOG, asPlanned(host, setup));
  const later = findingsIn(after);
  const findings = later.filter(({ impact }) => impact !== 'advice');
  if (findings.length === 0) return { introduced: [], existing: [] };
  const earlier = new Map((before === after ? later : findingsIn(before)).map((old) => [identityOf(old), old.impact]));
  // Replacing one bad value with another counts as a new fault.
  const isRetyped = ({ file, path = [] }: Finding): boolean => {
    const [was, is] = [before, after].map((setup) => valueAt(fileAt(setup, file).doc.data, path));
    return !isTable(is) && !sameValue(was, is);
  };
  const isOld = (finding: Finding): boolean =>
    earlier.get(identityOf(finding)) === finding.impact && !isRetyped(finding);
  return { introduced: findings.filter((finding) => !isOld(finding)), existing: findings.filter(isOld) };
}

/** Finds the paths that the plan stops hiding from commands. Returns one risk for each config file affected. */
function lostProtections({ before, after }: Plan): Risk[] {
  const { machine } = after;
  const lostIn = (file: string): string[] =>
    nameRules(lostDenials(resolveUpTo(before, file).access, resolveUpTo(after, file).access, machine), machine);
  const inBase = lostIn(after.user.path);
  return ownFiles(after).flatMap(({ path, text }) => {
    const isBase = path === after.user.path;
    const paths = isBase ? inBase : text === undefined ? [] : lostIn(path);
    // If a profile or project exposes the same paths as the base config, report them only for the base config.
    if (paths.length === 0 || (!isBase && sameValue(paths, inBase))) return [];
    return { kind: 'readable-again', paths, profile: profileAt(after, path), inProject: isProjectFile(after, path) };
  });
}

/** Warns if switching to `workspace-write` activates an old `[sandbox_workspace_write]` table that widens access. */
function newlyAppliedOptions({ before, after, updates }: Plan): string[] {
  return updates.flatMap(({ path }) => {
    const [was, is] = [resolveUpTo(before, path), resolveUpTo(after, path)];
    const isUntouched = sameValue(was.merged[SANDBOX_WORKSPACE_WRITE], is.merged[SANDBOX_WORKSPACE_WRITE]);
    if (!isUntouched || is.access.name !== 'workspace-write' || was.access.name === is.access.name) return [];
    const gained = widenings(sandboxModePolicy('workspace-write', {}), is.access, after.machine);
    return gained.length > 0 ? `Your [${SANDBOX_WORKSPACE_WRITE}] table now applies: ${listEffects(gained)}.` : [];
  });
}

/**
 * Whether to keep a finding after the installed Codex has checked the config. If Codex loaded the config, a fatal
 * finding from our built-in schema is wrong. The schema's other findings are kept only if the schema comes from the
 * installed version of Codex.
 */
function survivesVerdict({ fromSnapshot, impact }: Finding, verdict: Verdict): boolean {
  if (!fromSnapshot || verdict.state !== 'loads') return true;
  return impact !== 'fatal' && verdict.version === SNAPSHOT_CATALOG.version;
}

export const asWarning = (message: Message): Message => ({ ...message, severity: 'warning' });

/** One warning for the errors that predate a change. It quotes the first error and counts the others. */
export function oldErrors(findings: readonly Finding[]): Message[] {
  const [first, ...others] = findings.filter(({ impact }) => impact !== 'ignored');
  const more = others.length > 0 ? ` and ${counted(others.length, 'other error')}` : '';
  const remedy = `That was so before this change. \`codex-setup doctor --fix\` goes through it${more}.`;
  return first ? [asWarning({ ...findingMessage(first), remedy })] : [];
}

/** Keeps one `untrusted-hook` finding per cause. Otherwise trusting a project could print a warning for every hook. */
const isFirstOfCause = ({ id, cause }: Finding, index: number, all: Finding[]): boolean =>
  id !== 'untrusted-hook' || all.findIndex((other) => other.id === id && other.cause === cause) === index;

/** Whether a finding is a deny rule that the sandbox cannot enforce. Such a rule makes us refuse the save. */
const isUnenforceable = ({ id }: Finding): boolean => id === UNWORKABLE_DENIAL.id;

/** Prefers the messages of our own checks, which are clearer. Uses `others`, such as Codex's, only if we have none. */
const oursOrElse = <Item>(ours: Item[], others: Item[]): Item[] => (ours.length > 0 ? ours : others);

/** Sorts what our checks and Codex found into refusals, risks that need consent, and mere remarks. */
export function assess(plan: Plan, own: PlanFindings, codex: CodexOpinion): Omit<Review, 'updates'> {
  const { verdict } = codex;
  const introduced = (impact: Impact): Finding[] =>
    own.introduced.filter((finding) => finding.impact === impact && survivesVerdict(finding, verdict));
  const unusable = introduced('unusable');
  const refused = [...introduced('fatal'), ...unusable.filter(isUnenforceable)];
  const existing = own.existing.filter((finding) => survivesVerdict(finding, verdict));
  const unprotected = introduced('unprotected').map(({ message }) => asCaveat(message));
  const unchecked: Risk[] = codex.doubt ? [{ kind: 'unchecked', reason: codex.doubt }] : [];
  return {
    verdict,
    refusals: oursOrElse(refused.map(findingMessage), codex.introduced),
    risks: [...oursOrElse(lostProtections(plan), unprotected), ...unchecked],
    remarks: [
      ...newlyAppliedOptions(plan).map((message): Message => ({ severity: 'warning', message })),
      ...unusable.flatMap((finding) => (isUnenforceable(finding) ? [] : asWarning(findingMessage(finding)))),
      ...introduced('ignored').filter(isFirstOfCause).map(findingMessage),
      ...oursOrElse(oldErrors(existing), codex.existing.map(asWarning)),
    ],
  };
}

/** Lists why a change has no effect on the resolved config, `launch`. Each reason starts with "will". */
function hindrances({ before, after }: Plan, change: KeyChange, path: string[], launch: Resolution): string[] {
  const [was, is] = [before, after].map((setup) => valueAt(fileAt(setup, change.file).doc.data, path));
  if (change.op === 'set' || change.op === 'append') {
    const reasons = leavesOf(is ?? {}, path).flatMap((leaf) => whyNoEffect(launch, change.file, leaf.path) || []);
    return reasons.map((reason) => `will not take effect here: ${reason}.`);
  }
  const [other] = was === undefined ? [] : originsOf(launch, path);
  return other && other.file !== change.file ? [`will still be set here, by ${shortPlace(after.machine, other)}.`] : [];
}

/** Warns of each change that will have no effect in this folder. With `assumesTrust`, the folder counts as trusted. */
export function noEffectRemarks(plan: Plan, assumesTrust: boolean): Message[] {
  const launches = resolveAll(plan.after).map((launch) => (assumesTrust ? onceTrusted(launch) : launch));
  const keysOf = new Map<string, Set<string>>();
  for (const change of plan.changes.filter((one) => one.op !== 'write')) {
    const path = keyPart(change.op === 'move' ? change.from : change.path);
    const launch = launches.find(({ profile }) => profile === profileAt(plan.after, change.file));
    for (const outcome of launch ? hindrances(plan, change, path, launch) : [])
      keysOf.set(outcome, (keysOf.get(outcome) ?? new Set<string>()).add(formatKey(path)));
  }
  return [...keysOf].map(([outcome, keys]) => ({ severity: 'warning', message: `${listOf([...keys])} ${outcome}` }));
}

/** A note on the drawbacks of hiding files from Codex, if the plan newly denies read access to a path. */
export function hidingCost({ before, after, updates }: Plan): Message | undefined {
  const [cost] = updates.flatMap(({ path }) => {
    if (!isConfigKind(findFileKind(before, path))) return [];
    const [was, is] = [resolveUpTo(before, path).access, resolveUpTo(after, path).access];
    const isNew = denyRules(is).some((rule) => !denyRules(was).some((old) => sameTarget(old, rule)));
    return isNew ? denialCost(is, after.machine) : [];
  });
  return cost ? { severity: 'note', message: `Hiding files has a cost. ${cost}` } : undefined;
}

/** Moves an error's location from the merged config, which is never saved, to the line in the imported file. */
export function atSource(
  refusal: Message,
  { after, updates }: Plan,
  sources: ReadonlyMap<string, ConfigFile>,
): Message {
  const { place } = refusal;
  const source = sources.get(place?.file ?? '');
  if (!place || !source || !updates.some(({ path }) => path === place.file)) return refusal;
  const blamed = leavesOf(source.doc.data)
    .flatMap(({ path }) => path.map((_, depth) => path.slice(0, depth + 1)))
    .find((path) => fileAt(after, place.file).doc.lineOf(path) === place.line);
  return { ...refusal, place: blamed ? placeOf(source, blamed) : { file: source.path } };
}

/** Whether a plan puts a secret into the config or rules file at `path` that was not there before. */
export function gainsSecret({ before, after }: Plan, path: string): boolean {
  if (findFileKind(after, path) === 'rules') {
    const { text: old = '' } = sourceAt(before, path);
    const secrets = parseRules(sourceAt(after, path)).rules.flatMap(({ pattern }) => secretsInCommand(pattern.flat()));
    return secrets.some(({ text }) => !old.includes(text));
  }
  const old = withoutTrust(fileAt(before, path).doc.data);
  // Searching for secrets is slow, so search only the top-level keys whose values changed.
  const candidates = Object.entries(withoutTrust(fileAt(after, path).doc.data)).flatMap(([key, value]) =>
    sameValue(old[key], value) ? [] : secretsIn(value, [key]),
  );
  const known = candidates.length > 0 ? secretsIn(old).map(({ text }) => text) : [];
  return candidates.some(({ text }) => !known.includes(text));
}
