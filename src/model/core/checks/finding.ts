import { formatKey } from '../../../toml/keys.ts';
import type { KeyPath } from '../../../toml/values.ts';
import type { Change } from '../config/change.ts';
import type { Effect } from '../config/effect.ts';
import type { Place } from '../failure.ts';

/**
 * What a fault does to Codex. `fatal`: Codex will not start, or a profile cannot be selected. `unusable`: the config
 * loads, but no session, command or request works. `unprotected`: a protection does not hold. `ignored`: a setting does
 * not do what it says. `advice`: the setting works as written.
 */
export type Impact = 'fatal' | 'unusable' | 'unprotected' | 'ignored' | 'advice';

export type Severity = 'error' | 'warning' | 'note';

export const SEVERITY: Record<Impact, Severity> = {
  fatal: 'error',
  unusable: 'error',
  unprotected: 'error',
  ignored: 'warning',
  advice: 'note',
};

/** A file with more faults than this is probably not a config at all. Its faults are listed, and not repaired. */
export const MAX_FIXES = 200;

export interface Fix {
  changes: Change[];
  /** A warning to show with the fix, such as "x is commented out, so that Codex starts." */
  caveat?: string;
  /** A setting that Codex ignores until this fix is made, such as a key whose misspelling the fix corrects. */
  activates?: KeyPath;
  /** Ask the user about every effect of this fix. By default, we ask only about effects that loosen a restriction. */
  asksAboutAll?: true;
  /** Extra effects to ask the user about, which a comparison of the old and new config would miss. */
  costs?: Effect[];
  /** A sentence that the user must agree to before the fix is made, such as what text the fix deletes. */
  asks?: string;
  /** Skips the check of what this fix newly allows. That check would, for example, report a moved deny rule as lost. */
  isHarmless?: true;
  /** Picks out effects that only repeat what the old config allowed, so that the user is not asked about them. */
  restates?(effect: Effect): boolean;
  /** The fix discards a setting. If `fromSnapshot` is set, the installed Codex must first confirm the fault. */
  discards?: true;
}

/** Only `defineCheck` makes a `FindingId`, so a finding cannot have an id that no check declares. */
export type FindingId = string & { readonly isDeclared: true };

export interface Finding extends Place {
  id: FindingId;
  impact: Impact;
  path?: KeyPath;
  /** Distinguishes findings that have the same id and file but no key, as in a rules file. Never shown. */
  item?: string;
  /** For a fatal finding, this is the clause that follows "Codex will not start: ". */
  message: string;
  /** The message is a whole sentence, even if the finding is fatal. */
  isSentence?: true;
  remedy: string;
  /** The possible fixes, best first. `doctor --fix` applies the first fix that gives Codex no more access. */
  fixes?: Fix[];
  /** Findings that have the same id and the same `cause` are shown as one. */
  cause?: string;
  /** Another key that is part of the same problem. Later findings for that key are dropped as duplicates. */
  explains?: KeyPath;
  /** Set if the config is valid, but allows something that the user may not expect. */
  isRisk?: true;
  /** Set when the repair resolves the finding only by commenting its setting out. */
  isCommentedOut?: true;
  /** Never quote the finding's line, since it may hold a secret that masking would miss. */
  isPrivate?: true;
  /** The finding relies on our copy of Codex's schema. It is dropped if the installed Codex accepts the file. */
  fromSnapshot?: boolean;
  /** Set if the finding also depends on this machine or on other files. `doctor FILE` may omit or downgrade it. */
  restsOn?: 'machine' | 'other-layers';
}

/** Identifies a finding without its line, so that it can be recognised after the file is edited. */
export function identityOf({ id, file, path = [], item = '' }: Finding): string {
  return `${id} ${file} ${formatKey(path)}${item}`;
}

export interface Message {
  severity: Severity;
  message: string;
  place?: Place;
  remedy?: string;
}

export function findingMessage({ impact, message, remedy, file, line }: Finding): Message {
  return { severity: SEVERITY[impact], message, remedy, place: { file, line } };
}
