import { formatKey } from '../../toml/keys.ts';
import { type KeyPath, namesAt } from '../../toml/values.ts';
import type { ConfigFile } from '../config/setup.ts';
import type { Finding, Fix } from './finding.ts';
import type { Check, ConfigEntry, View } from './input.ts';
import { at, moving, setting } from './parts.ts';

const ESCAPE_LETTERS: Record<string, string> = { '\b': 'b', '\t': 't', '\n': 'n', '\f': 'f', '\r': 'r', '\x1b': 'e' };

function escaped(file: ConfigFile, path: KeyPath, fix: Fix): Finding {
  return {
    id: 'escaped-path',
    impact: 'ignored',
    ...at(file, path),
    message: `The backslashes in ${formatKey(path)} are read as escapes, such as a tab or a line break.`,
    remedy: 'Put Windows paths in single quotes.',
    fixes: [fix],
  };
}

function inValue({ file, path, value }: ConfigEntry): Finding | [] {
  if (typeof value !== 'string' || !/\p{Cc}/u.test(value)) return [];
  const typed = /^"((?:[A-Za-z]:|\.{1,2}|~|%\w+%)\\[^"]*)"$/.exec(file.doc.originOf(path)?.spelling ?? '')?.[1];
  return typed === undefined ? [] : escaped(file, path, setting(file, path, typed.replaceAll('\\\\', '\\')));
}

function inTrustKeys({ file }: View): Finding[] {
  return namesAt(file.doc.data, ['projects']).flatMap((key) => {
    if (!/^[A-Za-z]:.*\p{Cc}/u.test(key)) return [];
    const typed = key.replace(/\p{Cc}/gu, (control) => `\\${ESCAPE_LETTERS[control] ?? ''}`);
    return escaped(file, ['projects', key], moving(file, ['projects', key], ['projects', typed]));
  });
}

/** "C:\tools\node.exe" is valid TOML, and holds a tab and a line break. */
export const checkEscapedPaths: Check = ({ entries, views }) => [
  ...entries.flatMap(inValue),
  ...views.flatMap(inTrustKeys),
];
