import type { Finding } from '../core/checks/finding.ts';
import { isWithin, launchCommand, type Machine } from '../core/machine.ts';

/** A part of Codex that can fail even though the config loads, and that we can start separately to test it. */
export type StartPart = 'sandbox' | 'keymap' | 'caches';

export interface StartResult {
  part: StartPart;
  profile: string | undefined;
  /** Codex's error message. Undefined if the part started. */
  fault: string | undefined;
  /** How to fix a sandbox that fails to start, if the cause is known. */
  remedy?: string;
  /** True if the sandbox fails with an empty config too, so the machine or the folder is to blame. */
  failsAnyway?: boolean;
}

/** Whether the results include at least one sandbox test, and every sandbox test passed. */
export function sandboxStarts(starts: readonly StartResult[]): boolean {
  const sandboxes = starts.filter(({ part }) => part === 'sandbox');
  return sandboxes.length > 0 && sandboxes.every(({ fault }) => !fault);
}

/** The file in the working folder that Codex's error message names, if any. */
export function blamedFile({ platform, cwd }: Machine, fault: string): string | undefined {
  const named = /(?:symlink|file at) (.+?)(?:: .*)?$/.exec(fault)?.[1];
  return named !== undefined && isWithin(platform, cwd, named) ? named : undefined;
}

export function describeStart(start: StartResult): Pick<Finding, 'message' | 'remedy'> {
  const { part, profile, fault = '', remedy, failsAnyway } = start;
  const launch = `\`${launchCommand(profile)}\``;
  if (part === 'caches')
    return {
      message: `Commands cannot get caches or sockets of their own here: ${fault}.`,
      remedy: 'Leave them out of --allow.',
    };
  if (part === 'keymap')
    return { message: `${launch} will not start. It says: ${fault}`, remedy: 'Give each action a key of its own.' };
  const suspect = failsAnyway ? 'this machine or folder' : 'an access setting, since it starts with no config';
  return {
    message: `${launch} cannot run commands here, since its sandbox does not start${failsAnyway ? ', even with no config' : ''}. It says: ${fault}`,
    remedy: remedy ?? `The cause is ${suspect}.`,
  };
}
