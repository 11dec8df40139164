import { ANSWER_KEYS, type PlainAnswer } from '../../model/answers.ts';
import { isProjectFile, profileAt } from '../../model/config/files.ts';
import { fileAt, type Setup } from '../../model/config/setup.ts';
import { typedValue } from '../../model/config/typed-value.ts';
import { maskValue } from '../../model/secrets/mask.ts';
import { trustFolder } from '../../model/subjects/trust/lookup.ts';
import type { Answers } from '../../model/wizard/answers.ts';
import { shellCommand } from '../../report/shell.ts';
import { formatValue } from '../../toml/format.ts';
import { formatKey, keyPart } from '../../toml/keys.ts';
import { type TomlValue, valueAt } from '../../toml/values.ts';
import { flagWords } from '../flags/words.ts';

/** Bare where `set` would read it back the same, and as TOML elsewhere. */
function valueWord(path: string[], value: TomlValue): string {
  const isBare = typeof value === 'string' && /^\w/.test(value) && typedValue(path, value) === value;
  return isBare ? value : formatValue(value);
}

/** Each touched key with the value that it ended with. The keys of a new provider go in together, or none would load. */
function extraCommands({ extras }: Answers, saved: Setup): string[][] {
  const touched = extras.flatMap((change) => {
    if (change.op === 'move') return [];
    const isEntry = ['model_providers', 'mcp_servers'].includes(String(change.path[0]));
    return { file: change.file, path: keyPart(change.path).slice(0, isEntry ? 2 : undefined) };
  });
  const commands = touched
    .toSorted((a, b) => Number(a.path[0] === 'model_provider') - Number(b.path[0] === 'model_provider'))
    .map(({ file, path }) => {
      const value = valueAt(fileAt(saved, file).doc.data, path);
      const profile = profileAt(saved, file);
      const where = profile !== undefined ? ['--profile', profile] : isProjectFile(saved, file) ? ['--project'] : [];
      const action =
        value === undefined
          ? ['unset', '--yes', formatKey(path)]
          : ['set', formatKey(path), valueWord(path, maskValue(path, value))];
      return [...action, ...where];
    });
  return [...new Map(commands.map((words) => [words.join('\0'), words])).values()];
}

/** One line for a shell that gives the same answers with no questions. */
export function repeatCommand(answers: Answers, file: string, before: Setup, saved: Setup): string {
  const { repair, base, profiles, trust } = answers;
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
      ...trusted.flatMap((folder) => ['--trust', folder]),
    ],
    ...profiles.map(({ name, answers: own }) => ['profile', 'add', name, ...(own ? [...flagWords(own), '--yes'] : [])]),
    ...(trust?.level === 'untrusted' ? [['untrust', ...folders]] : []),
    ...extraCommands(answers, saved),
  ];
  return commands.map((words) => shellCommand(['codex-setup', ...words])).join(' && ');
}
