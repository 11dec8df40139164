import { dirname } from 'node:path';
import type { Finding } from '../../model/checks/finding.ts';
import { isWithin, shortPath } from '../../model/paths.ts';
import type { Message } from '../../model/review.ts';
import { isProjectFile, type Setup } from '../../model/setup.ts';
import { counted } from '../../model/words.ts';
import { findingMessage } from '../../report/messages.ts';
import { host } from '../../system/host.ts';
import { realTarget } from '../../system/links.ts';
import { makePlan, type Plan } from '../../writers/plan.ts';
import { effectRemarks } from '../../writers/remarks.ts';
import { asJudged, judgePlan, lostProtections } from '../../writers/verify.ts';
import { askCodexAbout, inProject } from './ask-codex.ts';
import type { Prepared, WriteRequest } from './request.ts';

/** A cloned project could link its config to any file of the user's. */
function escapingLinks({ after, updates }: Plan): string[] {
  const { machine, project } = after;
  return updates.flatMap(({ path }) => {
    const target = realTarget(path);
    const isOwn =
      isWithin(machine.platform, project.root, target) || !isWithin(machine.platform, project.root, dirname(path));
    return isProjectFile(after, path) && !isOwn
      ? `The project's file is a link to ${shortPath(machine, target)}, which would be changed.`
      : [];
  });
}

function oldErrors(findings: readonly Finding[]): Message[] {
  const [first, ...others] = findings;
  if (!first) return [];
  const more = others.length > 0 ? ` and ${counted(others.length, 'other error')}` : '';
  return [
    {
      ...findingMessage(first),
      severity: 'warning',
      remedy: `That was so before this change. \`codex-setup doctor --fix\` goes through it${more}.`,
    },
  ];
}

/** Plans a request and puts it through every check, without touching the user's files. */
export async function prepare(request: WriteRequest, setup: Setup): Promise<Prepared> {
  const plan = makePlan(setup, request.changes(setup));
  const { updates } = plan;
  const hindrances = (): Message[] => effectRemarks(plan).map((message) => ({ severity: 'warning', message }));
  if (updates.length === 0) return { plan, updates, refusals: [], risks: [], remarks: hindrances() };

  const judged = asJudged(plan);
  const projects = (request.projects ?? []).filter(
    ({ folders, cwd }) => folders.length > 0 && cwd !== setup.project.cwd,
  );
  const pending = askCodexAbout(judged, projects);
  // Codex starts in this pause, and then works beside our own checks.
  await new Promise(setImmediate);
  const own = judgePlan(judged, host);
  const elsewhere = projects.flatMap((project) => judgePlan(inProject(judged, project), host).introduced);
  const remarks = hindrances();
  const codex = await pending;

  const stands = (finding: Finding): boolean => !(finding.fromSnapshot && codex.verdict.state === 'loads');
  const introduced = [...own.introduced, ...elsewhere].filter(stands);
  const having = (impact: Finding['impact']): Finding[] => introduced.filter((finding) => finding.impact === impact);
  const faults = having('fatal').length > 0 ? having('fatal').map(findingMessage) : codex.introduced;
  const old = oldErrors(own.existing.filter((finding) => stands(finding) && finding.impact !== 'ignored'));
  const lost = lostProtections(plan);
  const risks = [
    ...(request.risks?.(plan) ?? []),
    ...escapingLinks(plan),
    ...(lost.length > 0 ? lost : having('unprotected').map(({ message }) => message)),
  ];
  const asWarning = (message: Message): Message => ({ ...message, severity: 'warning' });
  const notes = [
    ...(request.notes?.(plan) ?? []).map((message): Message => ({ severity: 'note', message })),
    ...(remarks.length > 0 ? remarks : having('ignored').map(findingMessage)),
    ...(old.length > 0 ? old : codex.existing.map(asWarning)),
  ];
  const review = { plan, updates, verdict: codex.verdict };
  if (!request.restores?.(plan)) return { ...review, refusals: faults, risks, remarks: notes };
  const regained = faults.map((fault) => ({ ...asWarning(fault), remedy: 'That is how it was before.' }));
  return { ...review, refusals: [], risks: [], remarks: regained };
}
