import { findKind, isConfigKind } from '../../model/config/files.ts';
import { mergeTables } from '../../model/config/layers.ts';
import { givenBy } from '../../model/config/resolve.ts';
import { fits, shapeAt, wordsOf } from '../../model/config/schema.ts';
import { configFile, fileAt, placeOf } from '../../model/config/setup.ts';
import type { Place } from '../../model/failure.ts';
import type { Message } from '../../model/review.ts';
import { isAccessKey } from '../../model/subjects/access/alone.ts';
import { BUILT_IN_PROFILES } from '../../model/subjects/access/policy.ts';
import { withoutTrust } from '../../model/subjects/trust/lookup.ts';
import { type CodexOpinion, describeRejection, type Verdict } from '../../model/verdict.ts';
import { checkLoads, inTurns } from '../../system/codex/loads.ts';
import { emptySetup } from '../../system/load.ts';
import { editsBetween } from '../../toml/edits.ts';
import { formatDocument } from '../../toml/format.ts';
import { namesOf } from '../../toml/keys.ts';
import { leavesOf, stringAt, type TomlTable, valueAt } from '../../toml/values.ts';
import type { Plan } from '../../writers/plan.ts';
import { aloneInConfig } from '../../writers/set.ts';

/** Each takes a run of Codex. */
const MAX_VALUES = 40;

export interface NewValue {
  file: string;
  path: string[];
}

/** The settings that a plan adds or changes. Trust entries are built by us, and do not count. */
export function newValues({ before, after, updates }: Plan): NewValue[] {
  return updates.flatMap(({ path: file }) => {
    if (!isConfigKind(findKind(after, file))) return [];
    const [was = {}, is = {}] = [before, after].map((setup) => withoutTrust(fileAt(setup, file).doc.data));
    return editsBetween(was, is).flatMap((edit) => (edit.op === 'set' ? { file, path: namesOf(edit.path) } : []));
  });
}

/** Whether the snapshot can tell by itself that Codex takes the value: a switch, a listed word or a model's name. */
export function isKnownGood({ after }: Plan, { file, path }: NewValue): boolean {
  return leavesOf(valueAt(fileAt(after, file).doc.data, path) ?? {}, path).every(({ path: key, value }) => {
    if (typeof value === 'object') return false;
    if (key.join() === 'default_permissions') return BUILT_IN_PROFILES.includes(String(value));
    if (key.join() === 'model' || key.join() === 'model_reasoning_effort') return true;
    const shape = shapeAt(key);
    return (
      shape !== undefined &&
      fits(shape, value) &&
      (typeof value === 'boolean' || wordsOf(shape).includes(String(value)))
    );
  });
}

function aloneWithNeeds({ after }: Plan, { file, path }: NewValue): TomlTable {
  // Merged values have their paths made absolute.
  const { merged } = givenBy(after, file);
  const value = valueAt(merged, path) ?? {};
  const provider = ['model_providers', stringAt(merged, ['model_provider']) ?? ''];
  const definition = path.join() === 'model_provider' ? valueAt(merged, provider) : undefined;
  return mergeTables(definition ? aloneInConfig(provider, definition) : {}, aloneInConfig(path, value));
}

/** Codex names one fault a run, so an older one can hide that of a new value. Each is then loaded by itself. */
export async function judgeAlone(plan: Plan): Promise<Pick<CodexOpinion, 'introduced' | 'doubt'>> {
  // The sandbox is started with the access settings alone in any case.
  const values = newValues(plan).filter(({ path }) => !isAccessKey(path));
  const empty = emptySetup(plan.after.machine);
  const load = (config: TomlTable): Promise<Verdict> =>
    checkLoads({ ...empty, user: configFile(empty.user.path, formatDocument(config)) }, [{}]);
  const verdicts = await inTurns(values.slice(0, MAX_VALUES), (value) => load(aloneWithNeeds(plan, value)));
  if (values.length <= MAX_VALUES && verdicts.every(({ state }) => state === 'loads')) return { introduced: [] };

  const isFair = (await load({})).state === 'loads';
  const placed = ({ file, path }: NewValue): Place => placeOf(fileAt(plan.after, file), path);
  const introduced = values.flatMap((value, index): Message | [] => {
    const verdict = verdicts[index];
    const [rejection] = isFair && verdict?.state === 'rejects' ? verdict.rejections : [];
    // A key that was taken from its neighbours may only be missing them.
    if (!rejection || /missing field|invalid transport/.test(rejection.message)) return [];
    return { severity: 'error', message: describeRejection(rejection), place: placed(value) };
  });
  return { introduced, doubt: 'Codex stops at a fault that was there before' };
}
