import type { Finding } from '../../model/checks/finding.ts';
import { topFile } from '../../model/checks/parts.ts';
import { isProfileName } from '../../model/profiles.ts';
import { launchCommand, resolve } from '../../model/resolve.ts';
import { placeOf, type Setup } from '../../model/setup.ts';
import type { Verdict } from '../../model/verdict.ts';
import { checkLoads } from '../../system/codex/loads.ts';
import { pathNamed } from './retired-keys.ts';

/** Has Codex load the setup plainly, with each profile, and inside the project. */
export function loadEveryWay(setup: Setup): Promise<Verdict> {
  const profiles = [...setup.overlays.keys()].filter(isProfileName).map((profile) => ({ profile }));
  const hasProjectFile = setup.project.folders.some(({ config }) => config.text !== undefined);
  return checkLoads(setup, [{}, ...profiles, ...(hasProjectFile ? [{ inProject: true }] : [])]);
}

/** Codex's own words, once each, at the line in `setup` of the key that it blames. */
export function rejectionFindings(verdict: Verdict, setup: Setup): Finding[] {
  const rejections = verdict.state === 'rejects' ? verdict.rejections : [];
  return rejections
    .filter((one, index) => rejections.findIndex(({ message }) => message === one.message) === index)
    .map(({ message, place, key = '', profile }) => {
      const resolution = resolve(setup, profile);
      const path = pathNamed(key, resolution.merged);
      const file =
        place?.file ?? (setup.overlays.get(profile ?? '') ?? resolution.layers.at(-1)?.file ?? setup.user).path;
      return {
        id: 'codex-rejects',
        impact: 'fatal',
        ...(path ? placeOf(topFile(resolution, path), path) : { file, line: place?.line }),
        message: `\`${launchCommand(profile)}\` will not start. It says: ${message}`,
        remedy: 'Correct the setting that it names.',
      };
    });
}
