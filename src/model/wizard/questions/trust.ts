import { describeAsking } from '../../core/config/approval.ts';
import { resolve } from '../../core/config/resolve.ts';
import type { Project, Setup } from '../../core/config/setup.ts';
import type { TrustLevel } from '../../core/config/trust.ts';
import { type Answers, previewSetup } from '../../core/forms/answers.ts';
import type { Ask, Choice, ChoiceQuestion, Progress } from '../../core/forms/question.ts';
import { describeEffect, trustEffects } from '../../engine/effects.ts';
import { hasOwnSettings } from '../../engine/machine-state.ts';
import { describePolicy } from '../../subjects/access/index.ts';
import { nameProject, trustCaveats } from '../../subjects/trust/index.ts';

const MEANINGS = {
  trusted: "Codex works here with the access that you chose, and uses any settings in the project's .codex folder.",
  untrusted:
    "Codex skips the project's own settings (.codex) and instructions (AGENTS.md). That does not make it read-only.",
  none: "Codex skips the project's own settings, and asks you when it first starts there.",
};

/** Asks whether to trust the project `other`, or by default the project of the working folder. */
export function askTrust({ context, answers }: Progress, other?: Project, next?: Ask): ChoiceQuestion {
  const preview = (given: Answers): Setup => {
    const result = previewSetup({ context, answers: given });
    return { ...result, project: other ?? result.project };
  };
  const setup = preview({ ...answers, trust: undefined });
  const { project, machine } = setup;
  const present = resolve(setup).trust?.level;
  const row = (level: TrustLevel | undefined, label: string): Choice => {
    const answered = { ...answers, trust: level ? { level, projects: [project] } : null };
    return {
      id: level ?? 'leave',
      label,
      details: () => {
        const { access, approval } = resolve(preview(answered));
        return [
          ['Means', MEANINGS[level ?? present ?? 'none']],
          ['Write', describePolicy(access, machine).write],
          ['Asks', describeAsking(approval)],
        ];
      },
      choose: () => ({ answers: answered, next }),
    };
  };
  const powers = trustEffects(setup, project, context.relatives).map(describeEffect);
  const harmless =
    project.folders.length > 0
      ? 'Its .codex folder holds only harmless settings.'
      : 'It has no Codex settings of its own.';
  // Preselect "Trust it" only for a user with no settings yet, as Codex does. Otherwise Enter must change nothing.
  const isNewcomer = !other && !present && !context.opensHome && !hasOwnSettings(context.setup);
  const preselected = isNewcomer && project.repository !== undefined && powers.length === 0 ? 'trusted' : 'leave';
  return {
    kind: 'choice',
    id: 'trust',
    title: `Do you trust ${nameProject(machine, project)}?`,
    intro: [
      ...(powers.length > 0 ? ['Trust switches this on:', ...powers.map((power) => `• ${power}`)] : [harmless]),
      ...trustCaveats(machine, project),
    ],
    initial: answers.trust === null ? 'leave' : (answers.trust?.level ?? preselected),
    options: [
      row(undefined, present ? `Leave it as it is: ${present}` : 'Decide later'),
      ...(present === 'trusted' ? [] : [row('trusted', 'Trust it')]),
      ...(present === 'untrusted' ? [] : [row('untrusted', 'Mark it untrusted')]),
    ],
  };
}
