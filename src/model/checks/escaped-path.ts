import { formatKey } from '../../toml/keys.ts';
import { rawValueAt } from '../../toml/parse.ts';
import type { Finding } from './finding.ts';
import { at, setting } from './parts.ts';
import type { Check } from './subject.ts';

/** "C:\tools\node.exe" is valid TOML, and holds a tab and a line break. */
export const checkEscapedPaths: Check = ({ entries }) =>
  entries.flatMap(({ file, path, value }): Finding | [] => {
    if (typeof value !== 'string' || !/\p{Cc}/u.test(value)) return [];
    const typed = /^"((?:[A-Za-z]:|\.{1,2}|~|%\w+%)\\[^"]*)"$/.exec(rawValueAt(file.doc, path) ?? '')?.[1];
    if (typed === undefined) return [];
    return {
      id: 'escaped-path',
      impact: 'ignored',
      ...at(file, path),
      message: `The backslashes in ${formatKey(path)} are read as escapes, such as a tab or a line break.`,
      remedy: 'Put Windows paths in single quotes.',
      fixes: [setting(file, path, typed.replaceAll('\\\\', '\\'))],
    };
  });
