import { type KeyPath, stringsAt, type TomlTable } from '../../../../toml/values.ts';
import type { Finding } from '../../../checks/finding.ts';
import type { Check } from '../../../checks/input.ts';
import { at, setting } from '../../../checks/parts.ts';
import { missingProgram, type Program, unexpandedHome } from '../../../checks/programs.ts';
import { isProjectFile } from '../../../config/files.ts';
import type { ConfigFile, Setup } from '../../../config/setup.ts';
import { hooksIn } from '../handlers.ts';
import { hooksFiles, jsonLineOf } from '../json-file.ts';

const SHELL_WORDS =
  /^(\.|:|cd|if|for|while|case|set|export|source|exec|eval|exit|command|type|echo|printf|test|true|false|read|trap|unset)$/;
/** A word that no shell syntax could make anything else, but for the home folder at its start. */
const PLAIN_WORD = /\s*(?:(["'])((?:\$HOME|\$\{HOME\})?[^"'$`]+)\1|((?:\$HOME|\$\{HOME\})?[\w./~@+-]+))(?=\s|$)/gy;

function hookPrograms({ machine }: Setup, data: TomlTable): Program[] {
  return hooksIn(data).flatMap(({ command = '', handler, path }) => {
    const words = [...command.matchAll(PLAIN_WORD)].map(([, , quoted, bare]) => quoted ?? bare ?? '');
    const isReplaced = machine.platform === 'win32' && (handler.commandWindows ?? handler.command_windows);
    if (words[0] === undefined || SHELL_WORDS.test(words[0]) || isReplaced) return [];
    return { title: 'This hook', words, pathOf: () => [...path, 'command'], inShell: true };
  });
}

function notifyProgram(setup: Setup, { path, doc }: ConfigFile): Program[] {
  const words = isProjectFile(setup, path) ? [] : stringsAt(doc.data, ['notify']);
  return words.length > 0 ? [{ title: 'notify', words, pathOf: (position) => ['notify', position] }] : [];
}

export const checkNotify: Check = (input) =>
  input.views.flatMap(({ file }) =>
    notifyProgram(input.setup, file).flatMap((program): Finding | [] => {
      const found = unexpandedHome(input, program);
      if (!found) return [];
      const { meant, ...fault } = found;
      return {
        ...fault,
        ...at(file, fault.path),
        fixes: [{ ...setting(file, fault.path, meant), activates: ['notify'] }],
      };
    }),
  );

export const checkMissingPrograms: Check = (input) => {
  const { setup, views } = input;
  const report = (file: string, programs: Program[], lineOf: (path: KeyPath) => number | undefined): Finding[] =>
    programs.flatMap((program) => {
      const fault = missingProgram(input, program);
      return fault ? { ...fault, file, line: lineOf(fault.path) } : [];
    });
  return [
    ...views.flatMap(({ file }) =>
      report(file.path, [...notifyProgram(setup, file), ...hookPrograms(setup, file.doc.data)], (path) =>
        file.doc.lineOf(path),
      ),
    ),
    ...hooksFiles(setup).flatMap((file) =>
      report(file.path, hookPrograms(setup, file.data), (path) => jsonLineOf(file, path)),
    ),
  ];
};
