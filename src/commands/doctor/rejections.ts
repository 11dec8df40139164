import type { Finding } from '../../model/checks/finding.ts';
import { topFile } from '../../model/checks/parts.ts';
import { resolve } from '../../model/config/resolve.ts';
import { hasProjectFile, ownFiles, placeOf, type Setup } from '../../model/config/setup.ts';
import { isProfileName } from '../../model/subjects/profiles/names.ts';
import { describeRejection, distinctRejections, type Verdict } from '../../model/verdict.ts';
import { checkLoads } from '../../system/codex/loads.ts';
import { pathNamed } from './printed-key.ts';

/** Has Codex load the setup plainly, with each profile, and inside the project. */
export async function loadEveryWay(setup: Setup): Promise<Verdict> {
  const profiles = [...setup.overlays.keys()].filter(isProfileName).map((profile) => ({ profile }));
  const launches = [{}, ...profiles, ...(hasProjectFile(setup.project) ? [{ inProject: true }] : [])];
  const verdict = await checkLoads(setup, launches);
  const isPartial = verdict.state === 'loads' && ownFiles(setup).some(({ fault }) => fault?.isOurLimit);
  return isPartial ? { state: 'skipped', reason: 'a file is too large to be checked' } : verdict;
}

/** Codex's own words, once each, at the line in `setup` of the key that it blames. */
export function rejectionFindings(verdict: Verdict, setup: Setup): Finding[] {
  const rejections = verdict.state === 'rejects' ? verdict.rejections : [];
  return distinctRejections(rejections).map((rejection) => {
    const { place, key = '', profile } = rejection;
    const resolution = resolve(setup, profile);
    const policy = /\brequirements\b/.test(rejection.message) ? setup.requirements.path || undefined : undefined;
    const path = policy ? undefined : pathNamed(key, resolution.merged);
    const file =
      place?.file ?? policy ?? (setup.overlays.get(profile ?? '') ?? resolution.layers.at(-1)?.file ?? setup.user).path;
    return {
      id: 'codex-rejects',
      impact: 'fatal',
      ...(path ? placeOf(topFile(resolution, path), path) : { file, line: place?.line }),
      message: describeRejection(rejection),
      remedy: 'Correct the setting that it names.',
    };
  });
}
