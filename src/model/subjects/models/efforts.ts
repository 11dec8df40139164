import { allEfforts, type ModelInfo } from '../../catalog.ts';

/** No listed model takes these, but other makers' models do. */
export const OTHER_EFFORTS = ['minimal', 'none'];

/** Codex passes on any word, so one that is not among these would only show as a failed request. */
export function effortWords(models: readonly ModelInfo[]): string[] {
  return [...allEfforts(models), ...OTHER_EFFORTS];
}
