import type { KeyPath } from '../../toml/values.ts';
import type { Message } from '../core/checks/finding.ts';
import type { FileUpdate } from '../core/config/change.ts';
import type { Effect, Topic } from '../core/config/effect.ts';
import type { Place } from '../core/failure.ts';
import type { Verdict } from '../core/verdict.ts';
import type { Rule } from '../subjects/rules/index.ts';

/** Everything that the user is shown before deciding on a save. */
export interface Review {
  updates: FileUpdate[];
  /** Faults that the save would introduce. If there are any, nothing is saved. */
  refusals: Message[];
  risks: Risk[];
  remarks: Message[];
  /** Whether the installed Codex accepts the new files. Undefined when there is nothing to check. */
  verdict?: Verdict;
}

/** A change to a folder's trust. A `Risk` carries one, so that its warning can say which trust change is the cause. */
export interface TrustChange {
  action: 'trust' | 'untrust' | 'forget';
  folder: string;
}

/**
 * A consequence of a save that the user did not ask for explicitly, and so must consent to. Risks are compared as data,
 * and `describeRisk` turns them into sentences. Values are not masked.
 */
export type Risk =
  | { kind: 'effects'; topic: Topic; effects: Effect[]; trust?: TrustChange }
  | { kind: 'readable-again'; paths: string[]; profile?: string; inProject: boolean }
  | { kind: 'unchecked'; reason: string }
  | { kind: 'linked-file' | 'unread-instructions'; file: string }
  | { kind: 'broken-rules'; place: Place; cause: string }
  | { kind: 'wide-allow'; words: string[] }
  | { kind: 'replaced-rule'; rule: Rule }
  | { kind: 'secret-in-rule' }
  | { kind: 'repairs' | 'comments-out'; faults: (Place & { message: string })[] }
  | { kind: 'removed-table'; key: KeyPath; settings: number }
  | { kind: 'deleted-profile'; name: string }
  | { kind: 'replaced-servers'; names: string[] }
  | { kind: 'imported-rules'; files: string[] }
  | { kind: 'trusted-repositories' | 'pruned-entries'; folders: string[] }
  /** A ready-made warning sentence from a check, a fix or an access option. */
  | { kind: 'caveat'; text: string };

export const asCaveat = (text: string): Risk => ({ kind: 'caveat', text });
