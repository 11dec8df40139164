import type { Message } from './checks/finding.ts';
import type { Place } from './failure.ts';
import { launchCommand } from './machine.ts';

/** Codex's own error message for a config that it refuses to load. */
export interface Rejection {
  message: string;
  place?: Place;
  /** The dotted key that Codex blames, when it names one. */
  key?: string;
  profile?: string;
}

/** Why the installed Codex could not be asked to check a config. */
export interface Unchecked {
  state: 'missing' | 'too-old' | 'failed' | 'skipped';
  reason: string;
}

export type Verdict =
  /** `sandbox` is set if Codex's sandbox was also started successfully in the working folder. */
  | { state: 'loads'; version: string; sandbox?: 'starts' }
  | { state: 'rejects'; version: string; rejections: Rejection[] }
  | Unchecked;

/** Whether Codex loads the files of a planned save. Its errors are split into new ones and existing ones. */
export interface CodexOpinion {
  verdict: Verdict;
  introduced: Message[];
  existing: Message[];
  /** Why Codex could not confirm that the new values work. The text is a clause, which goes inside a longer message. */
  doubt?: string;
}

/** Drops repeated messages: a fault in the base config stops every profile too, but should be reported once. */
export function distinctRejections(rejections: readonly Rejection[]): Rejection[] {
  return rejections.filter((one, index) => rejections.findIndex(({ message }) => message === one.message) === index);
}

export function rejectionError({ message, profile, place }: Rejection): Message {
  return { severity: 'error', message: `\`${launchCommand(profile)}\` will not start. It says: ${message}`, place };
}
