import { SNAPSHOT_CATALOG } from '../model/core/catalog.ts';
import { meantValue } from '../model/core/checks/meant-value.ts';
import { isLikelyTypo, strictModeSkips } from '../model/core/checks/unknown-keys.ts';
import { setChanges, typedKey, typedValue } from '../model/core/config/set.ts';
import { assertParsed, fileAt } from '../model/core/config/setup.ts';
import { UsageFailure } from '../model/core/failure.ts';
import { realKey } from '../model/core/keys/facts.ts';
import { MODEL_PROVIDER } from '../model/core/keys/providers.ts';
import { shortPath } from '../model/core/machine.ts';
import { fits, keysAt, shapeAt, walkConfig } from '../model/core/schema.ts';
import { isOlder } from '../model/core/versions.ts';
import { didYouMean } from '../model/core/words.ts';
import { removingWithTrust } from '../model/subjects/hooks/index.ts';
import { providerNotes } from '../model/subjects/providers/index.ts';
import { aloneInConfig, ignoresKey } from '../system/codex/loads.ts';
import { askCodex } from '../system/codex/run.ts';
import { loadSetup } from '../system/load.ts';
import { formatKey } from '../toml/keys.ts';
import { isTable, type KeyPath, leavesOf, type TomlTable, type TomlValue, valueAt } from '../toml/values.ts';
import { nextLines, startSteps } from './shared/advice.ts';
import type { Run } from './shared/session.ts';
import { targetFile } from './shared/target.ts';
import { finishWrite, write } from './write/index.ts';
import { prepare } from './write/prepare.ts';

/** Suggests what to write in place of a key that does not exist. */
function keysInstead(key: KeyPath): string {
  const [real, parent] = [realKey(key), key.slice(0, -1)];
  if (real) return `The real key is ${formatKey(real)}. `;
  const names = keysAt(parent);
  const siblings = names.map((name) => formatKey([...parent, name])).filter((other) => other !== formatKey(key));
  return didYouMean(formatKey(key), siblings) || (names.length < 12 ? `It knows ${names.join(', ')} there. ` : '');
}

/** Throws if the installed Codex does not know the key. If Codex cannot be asked, an unknown key is only a warning. */
async function refuseUnknownKey(path: string[], value: TomlValue): Promise<void> {
  let suspect: KeyPath | undefined;
  walkConfig(aloneInConfig(path, value), (key, _, shape) => {
    if (!shape) suspect ??= key;
  });
  await askCodex(async (codex) => {
    if (!suspect && codex.version === SNAPSHOT_CATALOG.version) return;
    const snapshotDecides =
      strictModeSkips(path) && (!isOlder(SNAPSHOT_CATALOG.version, codex.version) || isLikelyTypo(suspect ?? []));
    if (!(await ignoresKey(codex, path, value)) && !(suspect && snapshotDecides)) return;
    const message = `Codex ${codex.version} does not know the key ${formatKey(suspect ?? path)}, and would ignore it.`;
    const remedy = suspect ? keysInstead(suspect) : `It is a key of Codex ${SNAPSHOT_CATALOG.version}. `;
    throw new UsageFailure(message, `${remedy}Nothing was written.`);
  });
}

/** Turns `a` into `["a"]` if the setting takes a list. `a,b` stays text, since it could mean one item or two. */
function listIfMeant(path: string[], value: TomlValue): TomlValue {
  const shape = shapeAt(path);
  const meant = shape && value !== '' && !fits(shape, value) ? meantValue(path, value, shape) : undefined;
  return Array.isArray(meant) && !(meant[0] === value && String(value).includes(',')) ? meant : value;
}

export const set: Run = async (session, [key = '', text = '']) => {
  const path = typedKey(key);
  const value = listIfMeant(path, typedValue(path, text));
  const { profile } = session.flags;
  const setup = loadSetup(session.machine, profile);
  const file = assertParsed(targetFile(setup, session.flags)).path;
  const preparing = prepare(setup, {
    policy: { name: 'typed' },
    changes: (current) => setChanges(current, file, path, value),
    describe: (plan) => {
      if (key !== MODEL_PROVIDER || plan.updates.length === 0) return {};
      return { notes: providerNotes(plan.before, plan.after), summary: nextLines(startSteps(plan, [profile])) };
    },
  });
  const [prepared] = await Promise.all([preparing, refuseUnknownKey(path, value)]);
  return finishWrite(session, prepared);
};

/** Turns a number after a list's name, such as the 1 in `hooks.Stop.1`, into an array index. Indexes start at 0. */
function withPositions(data: TomlTable, typed: string[]): KeyPath {
  const path: (string | number)[] = [];
  for (const step of typed) path.push(/^\d+$/.test(step) && Array.isArray(valueAt(data, path)) ? Number(step) : step);
  return path;
}

export const unset: Run = (session, [key = '']) => {
  const typed = typedKey(key);
  const setup = loadSetup(session.machine, session.flags.profile);
  const { path: file, doc } = assertParsed(targetFile(setup, session.flags));
  const path = withPositions(doc.data, typed);
  return write(session, setup, {
    policy: { name: 'built' },
    changes: (current) => removingWithTrust(current, file, [{ op: 'remove', path }]),
    describe: ({ before, updates }) => {
      const value = valueAt(fileAt(before, file).doc.data, path);
      const count = isTable(value) ? leavesOf(value).length : 1;
      return {
        risks: count > 1 ? [{ kind: 'removed-table', key: path, settings: count }] : [],
        summary: updates.length === 0 ? [`${formatKey(path)} is not set in ${shortPath(setup.machine, file)}.`] : [],
      };
    },
  });
};
