import type { Place } from './failure.ts';

/** A config that Codex would not load, in its own words. */
export interface Rejection {
  message: string;
  place?: Place;
  /** The dotted key that Codex blames, when it names one. */
  key?: string;
  profile?: string;
}

/** Why Codex could not be asked. */
export interface Unchecked {
  state: 'missing' | 'too-old' | 'failed';
  reason: string;
}

export type Verdict =
  { state: 'loads'; version: string } | { state: 'rejects'; version: string; rejections: Rejection[] } | Unchecked;
