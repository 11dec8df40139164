import { adminFiles } from '../config/setup.ts';
import type { Finding } from './finding.ts';
import type { Check } from './input.ts';

export const checkSyntax: Check = ({ setup, views }) =>
  [...views.map(({ file }) => file), ...adminFiles(setup)].flatMap(({ path, text, fault }): Finding | [] => {
    if (!fault) return [];
    const message = fault.message.replace(/^./, (letter) => letter.toLowerCase());
    const found = { impact: 'fatal', file: path, line: fault.line, message } as const;
    return text === undefined
      ? { id: 'unreadable', ...found, remedy: fault.remedy }
      : { id: 'syntax', ...found, remedy: 'Correct that line.' };
  });
