import { nameProject, stillSkipped, trustCaveats } from '../../model/subjects/trust/advice.ts';
import { trustChanges } from '../../model/subjects/trust/changes.ts';
import { trustFolder } from '../../model/subjects/trust/lookup.ts';
import { loadSetup } from '../../system/load.ts';
import { namedProjects, relativesIn, trustRisks } from '../projects.ts';
import type { Run } from '../session.ts';
import { write } from '../write/index.ts';
import type { WriteRequest } from '../write/request.ts';

export const addTrust: Run = (session, folders) => {
  const setup = loadSetup(session.machine);
  const named = namedProjects(setup, folders);
  const relatives = relativesIn(setup);
  const request: WriteRequest = {
    policy: { name: 'built' },
    projects: named,
    changes: (current) => named.flatMap((project) => trustChanges(current, project, 'trusted')),
    describe: ({ before, after, updates }) => {
      const state = updates.length > 0 ? 'is trusted' : 'is already trusted';
      const lines = named.flatMap((project) => [
        `${nameProject(session.machine, project)} ${state}.`,
        ...trustCaveats(session.machine, project),
        ...stillSkipped(after, project),
      ]);
      return {
        risks: trustRisks(before, named, relatives),
        summary: [...new Set(lines)],
        json: { trusted: named.map(trustFolder) },
      };
    },
  };
  return write(session, request, setup);
};
