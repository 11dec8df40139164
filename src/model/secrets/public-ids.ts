/** A commit or a digest, alone or in a list. */
const DIGESTS = /(?<![A-Za-z\d])(?:(?:[a-f\d]{64}|[a-f\d]{40})(?![A-Za-z\d]),?)+/g;
/** `--rev`, `sha256:`, `IMAGE_DIGEST=`, `pinned to`. */
const DIGEST_NAME =
  /(?<![a-z])(sha\d*(s|sums?)?|commits?|rev|revision|ref|digest|checksum|fingerprint|checkout|pin(ned)?|tag|version|trusted_\w*hash|hard)\W{1,4}((to|at|is) )?$/i;
/** `owner/repo@`, `repo#` and `registry/image:`. */
const VERSION_MARK = /(\w[@#]|\w\/[\w.-]+:|nixpkgs\/)$/;
const MAX_CONTEXT = 120;

const PUBLIC_IDS = [
  // An integrity hash.
  /\bsha(?:256|384|512)-[\w+/]{43,86}/g,
  // Codex's apps, a Supabase project, and Slack's teams, channels and users.
  /\b(?:connector|asdk_app|plugin)_[a-f\d]{32}|project[-_]ref[= ][a-z]{20}\b|\b[TCU]0[A-Z\d]{7,9}\b/g,
  // An item in a password manager.
  /\bop:\/\/\S+/g,
  // A date's format.
  /(?:%[A-Za-z][-:_TZ]?){3,}/g,
];

function isPin(before: string): boolean {
  const word = before.slice(before.lastIndexOf(' ') + 1);
  const isWebPage = /https?:\/\//.test(word) && !word.includes('git');
  return DIGEST_NAME.test(before) || (VERSION_MARK.test(word) && !isWebPage);
}

const zeros = ({ length }: string): string => '0'.repeat(length);

/** Puts zeros, which look like nothing, in the place of what looks generated but is no secret. */
export function withoutPublicIds(text: string): string {
  const unpinned = text.replace(DIGESTS, (digests, index: number) =>
    isPin(text.slice(Math.max(0, index - MAX_CONTEXT), index)) ? zeros(digests) : digests,
  );
  return PUBLIC_IDS.reduce((rest, id) => rest.replace(id, zeros), unpinned);
}
