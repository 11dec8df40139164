import { listOf } from '../../core/words.ts';
import { JOB_ORDER, type Job, type RepositoryCommand } from './commands.ts';

/** Drafts a short AGENTS.md, with a TODO for each thing that only the project's team can know. */
export function draftAgentsFile(commands: readonly RepositoryCommand[]): string {
  const doing = (job: Job): string[] => commands.flatMap((known) => (known.job === job ? `\`${known.command}\`` : []));
  const listed = JOB_ORDER.flatMap((job) => (doing(job).length > 0 ? `- ${job}: ${doing(job).join(', ')}` : []));
  const gates = (['Test', 'Lint'] as const).flatMap((job) => doing(job).slice(0, 1));
  return `# AGENTS.md

## Purpose

TODO: say in a sentence or two what this project does, and for whom.

## Commands

${listed.join('\n') || 'TODO: list the commands that build, test and lint the project.'}

## Conventions

- Follow the style of the code around your change.
- Keep a change to what was asked for, and add a test for new behaviour.

## Safety

- Never print or commit secrets, such as the contents of \`.env\` files.
- Ask before you add a dependency, delete data, push or publish.

## Done means

- ${gates.length > 0 ? `There is no failure from ${listOf(gates, 'or')}.` : 'You have run the change and seen it work.'}
- Your summary says what changed, and what you could not check.
`;
}
