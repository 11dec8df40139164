import { allEfforts, type ModelInfo } from '../../catalog.ts';

/** No listed model takes these, but other makers' models do. */
export const OTHER_EFFORTS = ['minimal', 'none'];

/** Codex passes on any word, so one that is not among these would only show as a failed request. */
export function effortWords(models: readonly ModelInfo[]): string[] {
  return [...allEfforts(models), ...OTHER_EFFORTS];
}

export const EFFORT_DESCRIPTIONS: Readonly<Record<string, string>> = {
  none: 'no reasoning at all',
  minimal: 'next to no reasoning',
  low: 'quick answers, with little reasoning',
  medium: 'a balance of speed and depth',
  high: 'deeper reasoning, for hard problems',
  xhigh: 'deeper still, and slower',
  max: 'the deepest reasoning, and the slowest',
  ultra: 'as max, and it hands parts of the work to subagents',
  persistent: 'goes on working through a long task',
};
