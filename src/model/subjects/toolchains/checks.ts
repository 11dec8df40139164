import type { Finding } from '../../checks/finding.ts';
import type { Check, CheckInput, View } from '../../checks/input.ts';
import { at, fixBy } from '../../checks/parts.ts';
import { profileAt } from '../../config/files.ts';
import { pathsOn, shortPath } from '../../paths.ts';
import { listOf } from '../../words.ts';
import { VARIABLES_TABLE } from '../environment/fields.ts';
import { grantedCaches, NPM_CONTENT, needingCaches, networkUseOf, npmCacheOf } from './caches.ts';
import { cachedIn, cacheNamesIn, variableEdits } from './variables.ts';

/** Looks at a sixteenth of the two caches, which are filed by hash. Any install of some size shows in that. */
function npmIsAhead({ setup, host }: CheckInput, caches: string): boolean {
  const { join } = pathsOn(setup.machine.platform);
  const [theirs, ours] = [npmCacheOf(setup), join(caches, 'npm')].map((cache) => join(cache, NPM_CONTENT, 'sha512'));
  return host
    .namesIn(theirs ?? '')
    .slice(0, 16)
    .some((name) => {
      const known = host.namesIn(join(ours ?? '', name));
      return host.namesIn(join(theirs ?? '', name)).some((inner) => !known.includes(inner));
    });
}

function cacheFindings(input: CheckInput, { file, given }: View): Finding[] {
  const { setup, host } = input;
  const caches = grantedCaches(setup, given.access);
  const [first] = cacheNamesIn(file.doc.data);
  if (!caches || first === undefined) return [];
  const profile = profileAt(setup, file.path);
  const again = `Run \`codex-setup ${profile ? `profile add ${profile}` : 'init --yes'} --allow caches\`.`;
  const found = { ...at(file, [...VARIABLES_TABLE, first]), remedy: again, restsOn: 'machine' } as const;
  if (host.kindOf(caches) !== 'folder') {
    const message = `${shortPath(setup.machine, caches)} is missing and commands cannot make it, so builds fail.`;
    return [{ ...found, id: 'missing-caches', impact: 'ignored', message }];
  }
  const use = networkUseOf(given.access);
  const edits = variableEdits(setup, file.path, { caches, use, proxied: false, wasProxied: false });
  const isUnset = (name: string): boolean => edits.some((edit) => edit.op === 'set' && edit.path.at(-1) === name);
  const cached = cachedIn(given.merged);
  const late = needingCaches(setup, use).filter(
    (one) => !cached.includes(one) && Object.keys({ ...one.builds, ...one.sockets, ...one.downloads }).some(isUnset),
  );
  if (late.length > 0) {
    const message = `Commands have no cache that they can write for ${listOf(late.map(({ name }) => name))}.`;
    return [{ ...found, id: 'uncached-toolchain', impact: 'advice', message, fixes: [fixBy(file, ...edits)] }];
  }
  if (!cached.some(({ id }) => id === 'npm') || !npmIsAhead(input, caches)) return [];
  const message = "npm has downloaded packages that Codex's own cache lacks, so commands cannot install them offline.";
  return [{ ...found, id: 'stale-caches', impact: 'advice', message }];
}

export const checkCaches: Check = (input) => input.views.flatMap((view) => cacheFindings(input, view));
