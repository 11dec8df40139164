import { isReference } from './harmless.ts';
import { type SecretSpan, secretSpans } from './spans.ts';

/** Tokens with a vendor's known prefix, such as `sk-` or `ghp_`. They match even inside a path or when cut short. */
const PREFIXED =
  /(?<![\w-])(?<secret>(?:sk|pk|rk)[-_](?=[\w-]{0,99}[A-Z\d])[\w-]{12,}|(?:gh[pousr]|github_pat|hf|ntn|sbp)_\w{16,}|(?:xox[a-z]|glpat|ctx7sk|tvly|pplx)-[\w-]{10,}|secret_(?=[a-z]*[A-Z\d])[A-Za-z\d]{10,}|AKIA[A-Z\d]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+)/dg;

/** Matches a crypto wallet's seed phrase: twelve or more words with no "the", "and" or other sign of a sentence. */
const SEED_PHRASE =
  /(?:^|: )(?<secret>(?:(?:(?!(?:the|and|for|with|are|not|from|your)\b)[a-z]{3,8}(?: |$)){3}){4,8})$/dgm;

interface SecretForm {
  /** `pattern` runs only if the lower-cased text contains one of these strings, so most patterns are never compiled. */
  cues: string[];
  /** The group `secret` is the part to hide. Every repeat is bounded or anchored, to keep the search linear. */
  pattern: RegExp;
}

const FORMS: readonly SecretForm[] = [
  {
    cues: ['-----begin'],
    pattern: /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?<secret>[\s\S]*?)(?=-----END|$)/dg,
  },
  // An Authorization header's value.
  {
    cues: ['bearer ', 'basic '],
    pattern:
      /\b(?:Bearer|Basic) +(?!(?:[A-Z]?[a-z]+|[A-Z]{2,5})(?:[\s,:;)]|\.?$|\.\s))(?<secret>\$\([^)\n]{0,200}\)|[^\s"'\\]+)/dg,
  },
  // A password in a URL. A password may contain `/` or `#`, so the pattern must rule out `host:8080/path@x`.
  {
    cues: ['://'],
    pattern:
      /:\/\/(?<secret>[^\s/?#"':@[]*:(?!\d+[/?#]|\$\{?[A-Z_]+\}?@|<\w+>@)(?:[^\s"'/]{0,200}(?=@)|[^\s"']{1,200}?(?<!\/)))@/dg,
  },
  // `user:password@host` with no scheme, as used by Go's MySQL driver and by Oracle's drivers.
  {
    cues: [':'],
    pattern:
      /(?<![^\s"'=])(?!mailto:)[\w.-]{1,64}:(?!\/\/)(?<secret>[^\s"']{1,100})@(?=tcp\(|unix\(|localhost|(?:\d{1,3}\.){3}\d|[\w.-]{1,99}:\d+(?!\w)|[\w-]{1,63}\.[a-z])/dg,
  },
  // Oracle's `user/password@host`. A port or a prefix such as `sqlplus` is required, to rule out `scope/pkg@1.0`.
  {
    cues: [':', 'sqlplus '],
    pattern:
      /(?:\bjdbc:oracle:\w{1,9}:|\bsqlplus (?:-\w+ )?|(?<![^\s"'=])(?=[^\s"']{1,170}@(?:\/\/)?(?!sha\d)[\w.-]{1,99}:\d{2,5}\b))\w{1,64}\/(?<secret>[^\s"']{1,100})@/dg,
  },
  // Programs that take a password after a short flag. A value of only digits is a port or a user id, and is skipped.
  {
    cues: ['mysql', 'mariadb'],
    pattern: /\b(?:mysql|mariadb)[^\n|;&]{0,200}? -p["']?(?![\d:.]+(?:\s|$))(?<secret>[^\s"']+)/dg,
  },
  {
    cues: [' -p', ' -a', ' -w'],
    pattern:
      /\b(?:(?:sshpass|mongosh|login)\b[^\n|;&]{0,200}? -p|(?:sqlcmd|(?:un)?zip)\b[^\n|;&]{0,200}? -P|ldap[a-z]{3,6}\b[^\n|;&]{0,200}? -w|redis-cli\b[^\n|;&]{0,200}? -a) +["']?(?![\d:.]+(?:\s|$))(?<secret>[^\s"']+)/dg,
  },
  {
    cues: [':', '%'],
    pattern:
      /(?<!\S)(?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])["']?(?!\d+:\d|\$\()[\w.@\\$-]{1,99}[:%](?!\/\/)(?<secret>[^\s"']+)/dg,
  },
  // `-u ann -p VALUE`. The value counts as a password unless it is a port or a path.
  {
    cues: ['-u'],
    pattern:
      /(?<!\S)(?:-[uU] ?|--user(?:name)?[ =])["']?[\w-]{1,64}(?:@[\w.-]{1,99})?["']?(?: [^\s|;&]{1,99}){0,6}? -(?:[pP] ["']?|p(?!ort|ath|r[io]))(?![-./~]|(?:tcp|udp)\b|[\d.]+:|\d{1,5}(?!\w))(?<secret>[^\s"']+)/dg,
  },
  // A password with digits in it, after `-p`, `-a` or an account's name: `login ann hunter22`, `root:hunter22`.
  {
    cues: ['login ', 'auth ', 'admin', 'root', '-u', '-p ', '-a '],
    pattern:
      /(?<![^\s"'=])(?:(?:(?:--)?(?:login|auth)|-u|--user(?:name)?) [\w.@][\w.@-]{0,63} (?:-w )?|(?:admin|root)[ :]|(?<!mkdir |cp |ls )-[pPa] )["']?(?!python)(?<secret>[A-Za-z]{5,30}\d{2,9}[!?]?)(?![^\s"'])/dg,
  },
  {
    cues: ['echo '],
    pattern: /\becho +["']?(?<secret>[^\s"']{1,200})["']? *\| *(?:sudo -S|[^\n|;]{0,200}--password-stdin)/dg,
  },
  { cues: ['lftp '], pattern: /\blftp [^\n|;&]{0,200}?-u ?["']?[\w.@-]{1,99},(?<secret>[^\s"']+)/dg },
  // A password in a sentence, or in a .netrc line.
  {
    cues: ['pass', 'pw', 'token', 'secret', 'key'],
    pattern:
      /(?<![\w-])(?:pass(?:word|phrase|wd)|pw|token|secret|api[-_ ]?key)(?: is| was)? +["']?(?=\w{0,99}(?:[a-z]\d|\d[a-z]))(?<secret>[^\s"']{7,})/dgi,
  },
];

const ANY_CUE = new RegExp(FORMS.flatMap(({ cues }) => cues).join('|'));

/** Whether the text has a word or sign that can mark even a short word as a secret, as in `Bearer abc`. */
export const hasCue = (text: string): boolean => ANY_CUE.test(text.toLowerCase());

/** The secrets that are recognised by their own format, or by the syntax around them. */
export function knownForms(text: string): SecretSpan[] {
  const small = text.toLowerCase();
  // Every pattern in `FORMS` needs a space, a colon or an `@`, and most values have none.
  const forms = /[ :@]/.test(text) ? FORMS.filter(({ cues }) => cues.some((cue) => small.includes(cue))) : [];
  const phrase = text.split(' ', 12).length === 12 ? [SEED_PHRASE] : [];
  const patterns = [PREFIXED, ...phrase, ...forms.map(({ pattern }) => pattern)];
  return patterns.flatMap((pattern) => secretSpans(text, pattern, (secret) => !isReference(secret)));
}
