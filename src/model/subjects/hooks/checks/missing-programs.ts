import { type KeyPath, stringAt, type TomlTable } from '../../../../toml/values.ts';
import type { Finding } from '../../../checks/finding.ts';
import type { Check, CheckInput } from '../../../checks/input.ts';
import { shown } from '../../../checks/parts.ts';
import { isProjectFile } from '../../../config/files.ts';
import { isHomeRelative, pathsOn, resolvePath } from '../../../paths.ts';
import { hooksIn } from '../handlers.ts';
import { hooksFiles } from './events.ts';

const SHELL_WORDS =
  /^(\.|:|cd|if|for|while|case|set|export|source|exec|eval|exit|command|type|echo|printf|test|true|false|read|trap|unset)$/;

interface Program {
  path: KeyPath;
  name: string;
  /** A hook runs in a shell, which expands `~`. `notify` does not. */
  inShell: boolean;
}

/** The first word of a hook, where no shell syntax could make it anything else. */
function programsOf(data: TomlTable): Program[] {
  return hooksIn(data).flatMap(({ command = '', path }) => {
    const [, , quoted, name = quoted] = /^\s*(?:(["'])([^"'$`]+)\1|([\w./~@+-]+))(?:\s|$)/.exec(command) ?? [];
    return name === undefined || SHELL_WORDS.test(name) ? [] : { path: [...path, 'command'], name, inShell: true };
  });
}

function isMissing({ setup: { machine }, host }: CheckInput, { name, inShell }: Program): boolean {
  if (!/[\\/]/.test(name)) return host.findProgram(name) === undefined;
  if (isHomeRelative(name)) return !inShell || host.kindOf(resolvePath(machine, '/', name)) === 'missing';
  if (pathsOn(machine.platform).isAbsolute(name)) return host.kindOf(name) === 'missing';
  // A relative path depends on the folder that Codex is started in.
  return /^[a-z]:\\/i.test(name);
}

/** A config that is shared between machines names programs under homes and drives that this one lacks. */
function isForAnotherMachine({ setup, host }: CheckInput, name: string): boolean {
  if (setup.machine.platform === 'win32') return name.startsWith('/');
  const [top] = /^\/(?:(?:Users|home)\/[^/]+|Applications|opt\/homebrew)(?=\/)/.exec(name) ?? [];
  return /^[a-z]:\\/i.test(name) || (top !== undefined && host.kindOf(top) === 'missing');
}

function verdictOn(
  input: CheckInput,
  { name, inShell }: Program,
): Pick<Finding, 'impact' | 'message' | 'remedy' | 'restsOn'> {
  const runs = `${inShell ? 'This hook' : 'notify'} runs ${shown([], name)}`;
  if (!inShell && isHomeRelative(name)) {
    return {
      impact: 'ignored',
      message: `${runs}, and Codex does not expand ~ there.`,
      remedy: 'Write the whole path out.',
    };
  }
  const found = { message: `${runs}, which is not on this machine.`, restsOn: 'machine' } as const;
  return isForAnotherMachine(input, name)
    ? { ...found, impact: 'advice', remedy: 'That is fine if the line is meant for another one.' }
    : { ...found, impact: 'ignored', remedy: 'Install it, or correct the path.' };
}

export const checkMissingPrograms: Check = (input) => {
  const { setup, views } = input;
  const report = (file: string, program: Program, line?: number): Finding | [] =>
    isMissing(input, program)
      ? { id: 'missing-program', file, line, path: program.path, ...verdictOn(input, program) }
      : [];
  const inConfigs = views.flatMap(({ file: { path, doc } }) => {
    const name = isProjectFile(setup, path) ? undefined : stringAt(doc.data, ['notify', 0]);
    const programs = [...(name ? [{ path: ['notify', 0], name, inShell: false }] : []), ...programsOf(doc.data)];
    return programs.flatMap((program) => report(path, program, doc.lineOf(program.path)));
  });
  const inHooksFiles = hooksFiles(setup).flatMap(({ path, data }) =>
    programsOf(data).flatMap((program) => report(path, program)),
  );
  return [...inConfigs, ...inHooksFiles];
};
