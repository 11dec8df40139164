import { isReference } from './harmless.ts';
import { type SecretSpan, spansOf } from './spans.ts';

/** Tokens that a vendor's prefix gives away, even inside a path or when cut short. */
const PREFIXED =
  /(?<![\w-])(?<secret>(?:sk|pk|rk)[-_](?=[\w-]{0,99}[A-Z\d])[\w-]{12,}|(?:gh[pousr]|github_pat|hf|ntn|sbp)_\w{16,}|(?:xox[a-z]|glpat|ctx7sk|tvly|pplx)-[\w-]{10,}|secret_(?=[a-z]*[A-Z\d])[A-Za-z\d]{10,}|AKIA[A-Z\d]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+)/dg;

/** In each, the group `secret` is the part to hide. Every repeat is bounded or anchored, to keep the search linear. */
const FORMS: readonly RegExp[] = [
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?<secret>[\s\S]*?)(?=-----END|$)/dg,
  // A wallet's seed phrase, told from a sentence by the small words that it lacks.
  /(?:^|: )(?<secret>(?:(?:(?!(?:the|and|for|with|are|not|from|your)\b)[a-z]{3,8}(?: |$)){3}){4,8})$/dgm,
  // An Authorization header's value.
  /\b(?:Bearer|Basic) +(?!(?:[A-Z]?[a-z]+|[A-Z]{2,5})(?:[\s,:;)]|\.?$|\.\s))(?<secret>\$\([^)\n]{0,200}\)|[^\s"'\\]+)/dg,
  // A password in a URL may hold `/` or `#`, so it is told from a port and a path.
  /:\/\/(?<secret>[^\s/?#"':@[]*:(?!\d+[/?#]|\$\{?[A-Z_]+\}?@|<\w+>@)(?:[^\s"'/]{0,200}(?=@)|[^\s"']{1,200}?(?<!\/)))@/dg,
  // The same with no scheme, as Go's MySQL driver and Oracle's take it.
  /(?<![^\s"'=])(?!mailto:)[\w.-]{1,64}:(?!\/\/)(?<secret>[^\s"']{1,100})@(?=tcp\(|unix\(|localhost|(?:\d{1,3}\.){3}\d|[\w.-]{1,99}:\d+(?!\w)|[\w-]{1,63}\.[a-z])/dg,
  /\bjdbc:oracle:\w{1,9}:\w{1,64}\/(?<secret>[^\s"']{1,100})@/dg,
  // Programs that take a password after a short flag. Digits alone are a container's ports or its user.
  /\b(?:mysql|mariadb)[^\n|;&]{0,200}? -p["']?(?![\d:.]+(?:\s|$))(?<secret>[^\s"']+)/dg,
  /\b(?:(?:sshpass|mongosh|login)\b[^\n|;&]{0,200}? -p|sqlcmd\b[^\n|;&]{0,200}? -P|redis-cli\b[^\n|;&]{0,200}? -a) +["']?(?![\d:.]+(?:\s|$))(?<secret>[^\s"']+)/dg,
  /(?<!\S)(?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])["']?(?!\d+:\d|\$\()[\w.@\\$-]{1,99}[:%](?!\/\/)(?<secret>[^\s"']+)/dg,
  /\becho +["']?(?<secret>[^\s"']{1,200})["']? *\| *(?:sudo -S|[^\n|;]{0,200}--password-stdin)/dg,
  // A password in a sentence, or in a .netrc line.
  /(?<![\w-])(?:pass(?:word|phrase|wd)|pw|token|secret|api[-_ ]?key)(?: is| was)? +["']?(?=\w{0,99}(?:[a-z]\d|\d[a-z]))(?<secret>[^\s"']{7,})/dgi,
];

/** The secrets that can be told by their own form, or by the syntax around them. */
export function knownForms(text: string): SecretSpan[] {
  // Each of the other forms has a space or an `@`, and most values have neither.
  const forms = /[ @]/.test(text) ? [PREFIXED, ...FORMS] : [PREFIXED];
  return forms.flatMap((form) => spansOf(text, form, (secret) => !isReference(secret)));
}
