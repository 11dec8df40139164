import { adminFiles } from '../config/setup.ts';
import type { Finding } from './finding.ts';
import type { Check } from './input.ts';

export const checkSyntax: Check = ({ setup, views }) =>
  [...views.map(({ file }) => file), ...adminFiles(setup)].flatMap(({ path, text, fault }): Finding | [] => {
    if (!fault) return [];
    const { line, message, isOurLimit } = fault;
    const found = { impact: isOurLimit ? 'ignored' : 'fatal', file: path, line, message, isSentence: true } as const;
    return text === undefined
      ? { id: 'unreadable', ...found, remedy: fault.remedy }
      : { id: 'syntax', ...found, remedy: 'Correct that line.' };
  });
