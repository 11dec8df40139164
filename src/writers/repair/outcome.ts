import type { Finding } from '../../model/checks/finding.ts';
import { shown } from '../../model/checks/parts.ts';
import type { Change } from '../../model/config/change.ts';
import { fileAt, type Setup } from '../../model/config/setup.ts';
import { describeEffect } from '../../model/effect-words.ts';
import type { EffectKind } from '../../model/effects.ts';
import { withItems } from '../../model/words.ts';
import { formatKey } from '../../toml/keys.ts';
import { valueAt } from '../../toml/values.ts';
import type { Candidate } from './choose.ts';
import { effectsOfFix, mayChangeLimits } from './guard.ts';
import { overlap } from './rounds.ts';

/** Whether the fixes that touch the finding's key do nothing but comment lines out. */
export function isCommentedOut(finding: Finding, applied: readonly Candidate[]): boolean {
  const { file, path } = finding;
  const onlyComments = ({ option }: Candidate): boolean => option.changes.every(({ op }) => op === 'commentOut');
  const touches = (change: Change): boolean =>
    change.op !== 'write' && path !== undefined && overlap(change, { op: 'remove', file, path });
  const own = applied.filter(({ option }) => option.changes.some(touches));
  return own.length > 0 && own.every(onlyComments);
}

/** The settings that Codex ignored, and obeys once the repair is saved. */
export function switchedOn(applied: readonly Candidate[], after: Setup): string[] {
  const items = applied.flatMap(({ option: { activates: path, changes } }) => {
    const value = path && valueAt(fileAt(after, changes[0]?.file ?? '').doc.data, path);
    if (!path || value === undefined) return [];
    return typeof value === 'object' ? formatKey(path) : `${formatKey(path)} = ${shown(path, value)}`;
  });
  return items.length > 0 ? [withItems('It switches on what had no effect:', [...new Set(items)])] : [];
}

const ACCESS: readonly EffectKind[] = ['no-sandbox', 'read', 'write', 'network'];

/** What commands could do before the repair, and cannot after it: the effects of taking it back. */
export function switchedOff(applied: readonly Candidate[], before: Setup, after: Setup): string[] {
  const changes = applied.flatMap(({ option }) => option.changes);
  if (!mayChangeLimits(changes)) return [];
  const lost = effectsOfFix(changes, after, before).filter(({ kind }) => ACCESS.includes(kind));
  return lost.length > 0 ? [withItems('It switches off what held until now:', lost.map(describeEffect))] : [];
}
