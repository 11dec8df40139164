import { valueAt } from '../../../../toml/values.ts';
import type { Finding } from '../../../checks/finding.ts';
import type { Check } from '../../../checks/input.ts';
import { at, fixBy, setting, topFile } from '../../../checks/parts.ts';
import type { Resolution } from '../../../config/resolve.ts';
import { matchesWildcards } from '../../../words.ts';
import { ENVIRONMENT } from '../fields.ts';
import { patternsIn } from '../patterns.ts';

const coversPath = ({ pattern }: { pattern: string }): boolean => matchesWildcards(pattern, 'PATH');

/** Codex inherits, then excludes, then sets, and last of all keeps only what is included. */
function lostPath(resolution: Resolution): Finding | [] {
  const policy = resolution.merged[ENVIRONMENT];
  const included = patternsIn(policy, 'include');
  const fault = (key: string, remedy: string): Finding => ({
    id: 'no-path',
    impact: 'unusable',
    ...at(topFile(resolution, [ENVIRONMENT, key]), [ENVIRONMENT, key]),
    message: `${key} leaves commands with no PATH, so they find no program unless a login script sets one.`,
    remedy,
  });
  if (included[0] && !included.some(coversPath)) {
    const { key } = included[0];
    const file = topFile(resolution, [ENVIRONMENT, key]);
    const fix =
      key !== 'filters'
        ? fixBy(file, { op: 'append', path: [ENVIRONMENT, key], value: 'PATH' })
        : setting(file, [ENVIRONMENT, key, 'PATH'], 'include');
    return { ...fault(key, 'Include PATH too.'), fixes: [fix] };
  }
  if (valueAt(policy, ['set', 'PATH']) !== undefined) return [];
  const exclusion = patternsIn(policy, 'exclude').find(coversPath);
  if (exclusion) return fault(exclusion.key, 'Narrow the pattern that matches PATH.');
  // Whoever asks for an empty environment knows that it is empty.
  const remedy = `Use "core", or give a PATH in [${ENVIRONMENT}.set].`;
  return valueAt(policy, ['inherit']) === 'none' ? { ...fault('inherit', remedy), impact: 'advice' } : [];
}

export const losesPath = (resolution: Resolution): boolean =>
  [lostPath(resolution)].flat().some(({ impact }) => impact === 'unusable');

export const checkPathVariable: Check = ({ resolutions }) => resolutions.flatMap(lostPath);
