import { ANSWER_KEYS, type PlainAnswer } from '../../model/answers.ts';
import { isProjectFile } from '../../model/config/files.ts';
import { fileAt, type Setup } from '../../model/config/setup.ts';
import { trustFolder } from '../../model/subjects/trust/lookup.ts';
import type { Answers } from '../../model/wizard/answers.ts';
import { shellCommand, shellSequence } from '../../report/shell.ts';
import { flagWords } from '../flags/words.ts';
import { type Repeat, repeatExtras } from './repeat-extras.ts';

const extrasOf = ({ extras, repair }: Answers, before: Setup, saved: Setup): Repeat[] =>
  repeatExtras(extras, repair?.repaired ?? before, saved);

/** A sentence for each change that the line of `repeatCommand` does not make. */
export function notRepeated(answers: Answers, before: Setup, saved: Setup): string[] {
  return extrasOf(answers, before, saved).flatMap((one) => ('leftOut' in one ? `It leaves out ${one.leftOut}.` : []));
}

/** One line for a shell that gives the same answers with no questions. */
export function repeatCommand(answers: Answers, file: string, before: Setup, saved: Setup): string {
  const { repair, base, profiles, trust, ruleSets } = answers;
  const { cwd } = saved.machine;
  const folders = trust?.projects.map((project) => (project.cwd === cwd ? '.' : trustFolder(project))) ?? [];
  const trusted = trust?.level === 'trusted' ? folders : [];
  // "No key" is worth a flag only where it took a key away.
  const { data } = fileAt(before, file).doc;
  const given = Object.fromEntries(
    Object.entries(base).filter(
      ([name, answer]) => answer !== null || data[ANSWER_KEYS[name as PlainAnswer]] !== undefined,
    ),
  );
  const commands = [
    ...(repair ? [['doctor', '--fix', '--yes']] : []),
    [
      'init',
      '--yes',
      ...(isProjectFile(saved, file) ? ['--project'] : []),
      ...flagWords(given),
      ...(ruleSets ? ['--rules', ruleSets.join() || 'none'] : []),
      ...trusted.flatMap((folder) => ['--trust', folder]),
    ],
    ...profiles.map(({ name, answers: own }) => ['profile', 'add', name, ...(own ? [...flagWords(own), '--yes'] : [])]),
    ...(trust?.level === 'untrusted' ? [['untrust', ...folders]] : []),
  ];
  const extras = extrasOf(answers, before, saved).flatMap((one) => ('command' in one ? one.command : []));
  return shellSequence([...commands.map((words) => shellCommand(['codex-setup', ...words])), ...extras]);
}
