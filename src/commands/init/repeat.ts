import { isProjectFile } from '../../model/core/config/files.ts';
import { resolve } from '../../model/core/config/resolve.ts';
import { fileAt, type Setup } from '../../model/core/config/setup.ts';
import { type TrustLevel, trustFolder } from '../../model/core/config/trust.ts';
import { ANSWER_KEYS, type Answers, type FileAnswers, roundsOf } from '../../model/core/forms/answers.ts';
import { APPROVAL_POLICY, APPROVALS_REVIEWER } from '../../model/core/keys/approval.ts';
import { MODEL_PROVIDER } from '../../model/core/keys/providers.ts';
import { NO_KEY } from '../../model/core/keys/row.ts';
import { followedBy, NONE } from '../../model/subjects/access/index.ts';
import { shellCommand, shellSequence } from '../../report/shell.ts';
import { stringAt, type TomlTable } from '../../toml/values.ts';
import { flagsForAnswers } from '../shared/setting-flags.ts';

/** Whether the answers define a new model provider, which no flag can do. */
const isDefining = ({ provider }: FileAnswers): boolean => provider?.table !== undefined;

/** The `init` flags that reproduce the wizard's answers for one file. A removed setting gets the value `default`. */
function flagsFor(rounds: readonly FileAnswers[], before: TomlTable | undefined): string[] {
  const all: FileAnswers = Object.fromEntries(
    rounds.flatMap(Object.entries).filter(([, answer]) => answer !== undefined),
  );
  all.access &&= rounds.flatMap(({ access }) => access ?? []).reduce(followedBy);
  const keys: Record<string, string> = { ...ANSWER_KEYS, provider: MODEL_PROVIDER };
  if (before?.[APPROVALS_REVIEWER]) keys.approval = before[APPROVAL_POLICY] ? APPROVAL_POLICY : APPROVALS_REVIEWER;
  const given = Object.entries(all).filter(
    ([name, answer]) => answer !== null || !before || before[keys[name] ?? ''] !== undefined,
  );
  return flagsForAnswers({ ...Object.fromEntries(given), ...(rounds.some(isDefining) && { provider: undefined }) });
}

/** Suggests `export --all` if the user changed something that `repeatCommand` cannot express as flags. */
export function unrepeatableNotes(answers: Answers): string[] {
  const leavesOut = roundsOf(answers).some(
    ({ base, profiles, extras }) =>
      extras.length > 0 || isDefining(base) || profiles.some((profile) => isDefining(profile.answers ?? {})),
  );
  return leavesOut ? ['Not every change has a flag. `codex-setup export --all DIR` copies the whole setup.'] : [];
}

function profileCommands(rounds: readonly Answers[], saved: Setup): string[][] {
  const profiles = rounds.flatMap((round) => round.profiles.filter(({ name }) => saved.overlays.has(name)));
  return [...new Set(profiles.map(({ name }) => name))].flatMap((name) => {
    const answered = profiles.filter((profile) => profile.name === name);
    const own = answered.flatMap((profile) => profile.answers ?? []);
    // Read the provider from the saved profile, because the answers may not name it. Changing the base config's
    // provider copies the previous provider into each profile.
    const kept = stringAt(saved.overlays.get(name)?.doc.data, [MODEL_PROVIDER]);
    const flags = flagsFor([...own, kept === undefined ? {} : { provider: { id: kept } }], undefined);
    const fromTemplate = ['profile', 'add', name];
    const fromFlags = [...fromTemplate, ...(flags.length > 0 ? flags : ['--model', NO_KEY]), '--yes'];
    return [...(own.length < answered.length ? [fromTemplate] : []), ...(own.length > 0 ? [fromFlags] : [])];
  });
}

/** The folders that the wizard gave this trust level, and that still have it in the saved config. */
function foldersWith(level: TrustLevel, rounds: readonly Answers[], saved: Setup): string[] {
  const projects = rounds.flatMap(({ trust }) => (trust?.level === level ? trust.projects : []));
  const lasting = projects.filter((project) => resolve({ ...saved, project }).trust?.level === level);
  return [...new Set(lasting.map((project) => (project.cwd === saved.machine.cwd ? '.' : trustFolder(project))))];
}

/** A shell line that makes the same changes as the wizard did, without asking any questions. */
export function repeatCommand(answers: Answers, file: string, before: Setup, saved: Setup): string {
  const rounds = roundsOf(answers);
  const ruleSets = rounds.findLast((round) => round.ruleSets)?.ruleSets;
  const bases = rounds.map(({ base }) => base);
  const untrusted = foldersWith('untrusted', rounds, saved);
  const flags = [
    ...flagsFor(bases, fileAt(before, file).doc.data),
    ...(ruleSets ? ['--rules', ruleSets.join() || NONE] : []),
    ...foldersWith('trusted', rounds, saved).flatMap((folder) => ['--trust', folder]),
  ];
  const commands = [
    ...(answers.repair ? [['doctor', '--fix', '--yes']] : []),
    ...(flags.length > 0 ? [['init', '--yes', ...(isProjectFile(saved, file) ? ['--project'] : []), ...flags]] : []),
    ...profileCommands(rounds, saved),
    ...(untrusted.length > 0 ? [['untrust', ...untrusted]] : []),
  ];
  return shellSequence(commands.map((words) => shellCommand(['codex-setup', ...words])));
}
