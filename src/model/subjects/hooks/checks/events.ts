import { formatKey } from '../../../../toml/keys.ts';
import { entriesAt, type KeyPath, type TomlTable, valueAt } from '../../../../toml/values.ts';
import { SNAPSHOT_CATALOG } from '../../../catalog.ts';
import type { Finding, Fix } from '../../../checks/finding.ts';
import type { Check } from '../../../checks/input.ts';
import { at, fixBy, moving, shown } from '../../../checks/parts.ts';
import { keysAt } from '../../../config/schema.ts';
import type { ConfigFile, HooksFile } from '../../../config/setup.ts';
import { isOlder } from '../../../versions.ts';
import { listOf, nearMiss } from '../../../words.ts';
import { eventNamed } from '../events.ts';
import { hooksIn } from '../handlers.ts';
import { hooksFiles, jsonLineOf, refusalOf } from '../json-file.ts';
import { matcherFault } from '../matcher.ts';
import { asGroup } from '../reshape.ts';

type HookFault = Pick<Finding, 'id' | 'message' | 'remedy' | 'cause'> & { path: KeyPath; fix?(file: ConfigFile): Fix };

function madeUpEvents(data: TomlTable): HookFault[] {
  const known = keysAt(['hooks']);
  const events = known.filter((key) => key !== 'state');
  return entriesAt(data, ['hooks']).flatMap(([event]) => {
    if (known.includes(event)) return [];
    const near = nearMiss(event, events);
    const path = ['hooks', event];
    return {
      id: 'hook-event',
      path,
      message: `Codex has no hook event ${formatKey([event])}, so these hooks never run.`,
      remedy: near ? `Did you mean ${near}?` : `The events are ${listOf(events)}.`,
      fix: near ? (file) => moving(file, path, ['hooks', near]) : undefined,
    };
  });
}

/** Guides put the command straight into the group. */
function unwrappedCommands(data: TomlTable): HookFault[] {
  return entriesAt(data, ['hooks']).flatMap(([event, groups]) =>
    (Array.isArray(groups) ? groups : []).flatMap((group, index): HookFault | [] => {
      if (valueAt(group, ['command']) === undefined) return [];
      const path = ['hooks', event, index];
      const hooks = valueAt(asGroup(group), ['hooks']);
      const moved = entriesAt(hooks, [0]).map(([key]) => ({ op: 'commentOut', path: [...path, key] }) as const);
      return {
        id: 'hook-event',
        path: [...path, 'command'],
        message: 'This command is not inside a list of hooks, so it never runs.',
        remedy: 'Write hooks = [{ type = "command", command = "…" }].',
        cause: 'unwrapped',
        fix:
          hooks === undefined
            ? undefined
            : (file) => fixBy(file, { op: 'set', path: [...path, 'hooks'], value: hooks, inline: true }, ...moved),
      };
    }),
  );
}

function skippedHandlers(data: TomlTable): HookFault[] {
  return hooksIn(data).flatMap(({ event, matcher, command, handler: { type }, path }): HookFault | [] => {
    const skipped = (key: KeyPath, cause: string, remedy: string): HookFault => {
      return { id: 'skipped-hook', path: key, message: `Codex skips this hook: ${cause}.`, remedy, cause };
    };
    const fault = matcher === undefined || eventNamed(event).ignoresMatcher ? undefined : matcherFault(matcher);
    if (matcher !== undefined && fault) {
      const remedy = 'List the names that it is for, as in "^(Bash|apply_patch)$", or let the script decide.';
      return skipped([...path.slice(0, 3), 'matcher'], `its matcher ${shown([], matcher)} ${fault}`, remedy);
    }
    if (type === 'prompt' || type === 'agent') {
      return skipped([...path, 'type'], `it does not run hooks of the type "${type}"`, 'Use a command.');
    }
    return command?.trim() === '' ? skipped([...path, 'command'], 'its command is empty', 'Give it one.') : [];
  });
}

const faultsIn = (data: TomlTable): HookFault[] =>
  [madeUpEvents, unwrappedCommands, skippedHandlers].flatMap((find) => find(data));

function inJsonFile(file: HooksFile, version: string): Finding[] {
  const found = { impact: 'ignored', file: file.path } as const;
  if (file.fault) {
    const { message, remedy, line } = file.fault;
    return [{ id: 'unreadable', ...found, line, message: `These hooks never run. ${message}`, remedy }];
  }
  const refusal = refusalOf(file);
  // Earlier releases pass over a stray key.
  const isTolerated = refusal?.path[0] !== 'hooks' && file.data.hooks && isOlder(version, SNAPSHOT_CATALOG.version);
  const dropper = isTolerated ? `Codex ${SNAPSHOT_CATALOG.version}` : 'Codex';
  const dropped: HookFault[] = refusal
    ? [
        {
          id: 'dropped-hooks',
          path: refusal.path,
          message: `${dropper} drops this whole file: ${refusal.cause}.`,
          remedy: refusal.remedy,
        },
      ]
    : [];
  return [...dropped, ...faultsIn(file.data)].map(({ fix: _, ...fault }) => ({
    ...fault,
    ...found,
    line: jsonLineOf(file, fault.path),
  }));
}

/** The hooks that Codex reads and can never run. */
export const checkHookEvents: Check = ({ setup, views, catalog }) => [
  ...views.flatMap(({ file }) =>
    faultsIn(file.doc.data).map(
      ({ fix, ...fault }): Finding => ({
        ...fault,
        impact: 'ignored',
        ...at(file, fault.path),
        fixes: fix ? [fix(file)] : [],
      }),
    ),
  ),
  ...hooksFiles(setup).flatMap((file) => inJsonFile(file, catalog.version)),
];
