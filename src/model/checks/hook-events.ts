import { formatKey } from '../../toml/keys.ts';
import { entriesAt, type TomlTable } from '../../toml/values.ts';
import { keysAt } from '../schema.ts';
import type { HooksFile, Setup } from '../setup.ts';
import { listOf, nearMiss } from '../words.ts';
import type { Finding } from './finding.ts';
import { at, moving } from './parts.ts';
import type { Check } from './subject.ts';

export function hooksFiles({ userHooks, project }: Setup): HooksFile[] {
  return [userHooks, ...project.folders.map(({ hooks }) => hooks)];
}

function madeUpEvents(file: string, data: TomlTable): { finding: Finding; path: string[]; near?: string }[] {
  const known = keysAt(['hooks']);
  const events = known.filter((key) => key !== 'state');
  return entriesAt(data, ['hooks']).flatMap(([event]) => {
    if (known.includes(event)) return [];
    const near = nearMiss(event, events);
    const path = ['hooks', event];
    const message = `Codex has no hook event ${formatKey([event])}, so these hooks never run.`;
    const remedy = near ? `Did you mean ${near}?` : `The events are ${listOf(events)}.`;
    return { finding: { id: 'hook-event', impact: 'ignored', file, path, message, remedy }, path, near };
  });
}

export const checkHookEvents: Check = ({ setup, views }) => [
  ...views.flatMap(({ file }) =>
    madeUpEvents(file.path, file.doc.data).map(({ finding, path, near }) => ({
      ...finding,
      ...at(file, path),
      fixes: near ? [moving(file, path, ['hooks', near])] : [],
    })),
  ),
  ...hooksFiles(setup).flatMap(({ path, data, fault }): Finding[] =>
    fault
      ? [
          {
            id: 'unreadable',
            impact: 'ignored',
            file: path,
            message: `These hooks never run. ${fault.message}`,
            remedy: fault.remedy,
          },
        ]
      : madeUpEvents(path, data).map(({ finding }) => finding),
  ),
];
