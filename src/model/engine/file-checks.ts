import { formatKey } from '../../toml/keys.ts';
import { type KeyPath, namesAt } from '../../toml/values.ts';
import { defineCheck, eachFile, eachValue, type Fault, findingOf, type Remark } from '../core/checks/check.ts';
import { UNREADABLE } from '../core/checks/common.ts';
import type { Fix } from '../core/checks/finding.ts';
import { moveFix, setFix } from '../core/checks/fixes.ts';
import { adminFiles, type Setup } from '../core/config/setup.ts';
import { PROJECTS_KEY } from '../core/keys/trust.ts';
import { adminPaths, type Host, inCodexHome, MANAGED_FILE, pathsOn } from '../core/machine.ts';

export const SYNTAX = defineCheck('syntax', ['fatal', 'ignored'], {
  stage: 'early',
  codexDoes: 'Stops at text that is not TOML',
  fixDoes:
    'Mends curly quotes, bare words, code fences, backslashes, stray bytes and a missing quote or bracket. Asks about the rest. Offers a good copy from the history, and restores a file of only NUL bytes unasked if the copy loosens nothing',
  find: ({ setup, views }) =>
    [...views.map(({ file }) => file), ...adminFiles(setup)].flatMap(({ path, text, fault }) => {
      if (!fault) return [];
      const { line, message, isOurLimit } = fault;
      const found = { impact: isOurLimit ? 'ignored' : 'fatal', file: path, line, message, isSentence: true } as const;
      return text === undefined
        ? findingOf(UNREADABLE, { ...found, remedy: fault.remedy })
        : { ...found, remedy: 'Correct that line.' };
    }),
});

/** This check has no `find`: the repair reports duplicate keys while it recovers a file that does not parse. */
export const DUPLICATE_KEY = defineCheck('duplicate-key', 'fatal', {
  codexDoes: 'Stops at a key or table defined twice',
  fixDoes: 'Merges them. Asks when the values differ; `untrusted` wins',
});

const ESCAPE_LETTERS: Record<string, string> = { '\b': 'b', '\t': 't', '\n': 'n', '\f': 'f', '\r': 'r', '\x1b': 'e' };

function escaped(path: KeyPath, fix: Fix): Remark {
  const message = `The backslashes in ${formatKey(path)} are read as escapes, such as a tab or a line break.`;
  return { path, message, remedy: 'Put Windows paths in single quotes.', fixes: [fix] };
}

const inValues = eachValue(({ file, path, value }) => {
  if (typeof value !== 'string' || !/\p{Cc}/u.test(value)) return [];
  const typed = /^"((?:[A-Za-z]:|\.{1,2}|~|%\w+%)\\[^"]*)"$/.exec(file.doc.originOf(path)?.spelling ?? '')?.[1];
  return typed === undefined ? [] : escaped(path, setFix(file, path, typed.replaceAll('\\\\', '\\')));
});

const inTrustKeys = eachFile(({ file }) =>
  namesAt(file.doc.data, [PROJECTS_KEY]).flatMap((key) => {
    if (!/^[A-Za-z]:.*\p{Cc}/u.test(key)) return [];
    const typed = key.replace(/\p{Cc}/gu, (control) => `\\${ESCAPE_LETTERS[control] ?? ''}`);
    return escaped([PROJECTS_KEY, key], moveFix(file, [PROJECTS_KEY, key], [PROJECTS_KEY, typed]));
  }),
);

/** "C:\tools\node.exe" is valid TOML, but its `\t` and `\n` are read as a tab and a line break. */
const ESCAPED_PATH = defineCheck('escaped-path', 'ignored', {
  stage: 'late',
  codexDoes: 'Reads `"C:\\tools"` as holding a tab',
  fixDoes: 'Writes a literal string',
  find: (input) => [...inValues(input), ...inTrustKeys(input)],
});

/** The files in which the first releases of Codex kept their settings. */
const OLD_FILES = ['config.json', 'config.yaml', 'config.yml'];

export function oldFile(file: string): Fault {
  const remedy = 'Move its settings to config.toml, and delete it.';
  return { file, message: 'Codex no longer reads this file.', remedy };
}

export const OLD_FILE = defineCheck('old-file', 'ignored', {
  stage: 'doctor',
  codexDoes: 'No longer reads `config.json` or `config.yaml`',
  find: ({ setup: { machine }, host }) =>
    OLD_FILES.map((name) => inCodexHome(machine, name))
      .filter((file) => /[^\s{}]/.test(host.textOf(file) ?? ''))
      .map((file) => ({ ...oldFile(file), restsOn: 'machine' })),
});

const WINDOWS_HOMES = '/mnt/c/Users';

/** Reports files that look like Codex's config but that Codex never reads, because of their name or folder. */
function lookalikes({ machine, project, requirements }: Setup, host: Host): Fault[] {
  const unread = (folder: string, names: string[], remedy: string): Fault[] =>
    names
      .map((name) => pathsOn(machine.platform).join(folder, name))
      .filter((file) => host.kindOf(file) === 'file' && host.realPath(file) !== host.realPath(requirements.path))
      .map((file) => ({ file, message: 'Codex does not read this file.', remedy, restsOn: 'machine' }));
  const folders = [machine.codexHome, ...project.folders.map(({ dir }) => `${dir}/.codex`)];
  const misnamed = ['config.local.toml', '.config.toml'];
  const policies = ['requirements.toml', ...(machine.platform === 'win32' ? [MANAGED_FILE] : [])];
  const policy = adminPaths(machine, '%ProgramData%').requirements;
  return [
    ...folders.flatMap((dir) => unread(dir, misnamed, 'Move its settings to config.toml.')),
    ...unread(machine.codexHome, policies, `An administrator sets limits in ${policy}.`),
  ];
}

/** Under WSL, notes that Codex on Windows has a separate config. Looks in every readable Windows home folder. */
function windowsSideOfWsl({ machine, user }: Setup, host: Host): Fault<'advice'>[] {
  return (machine.platform === 'wsl' ? host.namesIn(WINDOWS_HOMES) : []).flatMap((name) => {
    const home = `${WINDOWS_HOMES}/${name}/.codex`;
    const file = `${home}/config.toml`;
    if (host.kindOf(file) !== 'file' || host.realPath(file) === host.realPath(user.path)) return [];
    return {
      impact: 'advice',
      file,
      message: 'Codex on Windows has this config, which Codex in WSL does not read. What you change here stays here.',
      remedy: `Run codex-setup on Windows too, or share one config by setting CODEX_HOME to ${home}.`,
      restsOn: 'machine',
    };
  });
}

const UNREAD_CONFIG = defineCheck('unread-config', ['ignored', 'advice'], {
  stage: 'doctor',
  codexDoes:
    "Does not read `config.local.toml`, `.config.toml`, a `requirements.toml` in its home, `managed_config.toml` on Windows, or the Windows side's config in WSL",
  find: ({ setup, host }) => [...lookalikes(setup, host), ...windowsSideOfWsl(setup, host)],
});

const MISSING_HOME = defineCheck('missing-home', 'fatal', {
  stage: 'doctor',
  codexDoes: 'Stops when `CODEX_HOME` names a folder that does not exist',
  find({ setup: { machine }, host }) {
    if (!host.hasVariable('CODEX_HOME') || host.kindOf(machine.codexHome) !== 'missing') return [];
    const message = 'CODEX_HOME names this folder, which does not exist.';
    return [{ file: machine.codexHome, message, remedy: 'Make the folder, or unset the variable.' }];
  },
});

export const FILE_CHECKS = [SYNTAX, DUPLICATE_KEY, ESCAPED_PATH, OLD_FILE, UNREAD_CONFIG, MISSING_HOME];
