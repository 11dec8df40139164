import { formatKey } from '../../../../toml/keys.ts';
import { entriesAt, type TomlTable } from '../../../../toml/values.ts';
import type { Finding } from '../../../checks/finding.ts';
import type { Check, Entry } from '../../../checks/input.ts';
import { at, moving } from '../../../checks/parts.ts';
import { keysAt } from '../../../config/schema.ts';
import type { HooksFile, Setup } from '../../../config/setup.ts';
import { listOf, nearMiss } from '../../../words.ts';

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

/** Guides put the command straight into the group. */
function unwrapped({ file, path }: Entry): Finding | [] {
  if (path[0] !== 'hooks' || typeof path[2] !== 'number' || path[3] !== 'command') return [];
  const message = 'This command is not inside a list of hooks, so it never runs.';
  const remedy = 'Write hooks = [{ type = "command", command = "…" }].';
  return { id: 'hook-event', impact: 'ignored', ...at(file, path), message, remedy };
}

export const checkHookEvents: Check = ({ setup, views, entries }) => [
  ...entries.flatMap(unwrapped),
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
