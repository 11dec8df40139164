import { type Platform, pathsOn } from '../core/machine.ts';
import { GUARDED_FOLDERS, isGlob } from '../core/sandbox/policy.ts';

/** Reasons why `prove` and `fit` never give access to a path. Each is worded to follow "It is" or "It holds". */
export const OFF_LIMITS = {
  home: 'your home folder',
  programs: 'a folder on the PATH',
  credential: 'a credential',
  codex: "Codex's own folder",
  ours: "codex-setup's own folder",
  code: 'code that runs outside Codex',
  denied: 'a place that a rule of the config denies',
  pattern: 'a name that Codex would take for a pattern',
} as const;

export type Reason = keyof typeof OFF_LIMITS;

const words = (text: string): string[] => text.trim().split(/\s*\n\s*|\s{2,}/);

/** Off-limits paths, relative to the home folder and grouped by reason. Two spaces or a line break separate them. */
export const HOME_PLACES = {
  credential: words(`
    .ssh  .gnupg  .aws  .azure  .kube  .docker  .terraform.d  .vault-token  .git-credentials  .netrc  _netrc  .pgpass
    .my.cnf  .npmrc  .yarnrc  .yarnrc.yml  .bunfig.toml  .pypirc  .password-store  .bash_history  .zsh_history
    .claude  .claude.json  .gemini  .mozilla  .cargo/credentials  .cargo/credentials.toml  .gem/credentials
    .bundle/config  .m2/settings.xml  .m2/settings-security.xml  .gradle/gradle.properties  .sbt/.credentials
    .hex/hex.config  .nuget/NuGet  .microsoft/usersecrets  .cache/huggingface/token  .config/gh  .config/glab-cli
    .config/gcloud  .config/op  .config/rclone  .config/sops  .config/containers  .config/composer  .config/pypoetry
    .config/google-chrome  .config/chromium  .config/microsoft-edge  .config/BraveSoftware  .local/share/keyrings
    .local/share/uv/credentials  Library/Keychains  Library/Cookies  Library/Application Support/Google
    Library/Application Support/Firefox  AppData/Roaming/gcloud  AppData/Roaming/GitHub CLI`),
  // These caches hold executable code, so they are never made writable. The caller adds each toolchain's `reads`.
  code: words(`
    .npm  .bun  .yarn  .cargo  go  .gradle  .m2  .gem  .bundle  .ccache  .cache/pre-commit  .cache/uv  .cache/pip
    .cache/pnpm  .cache/deno  .cache/go-build  .cache/ccache  .cache/sccache  .cache/bazel  .cache/Cypress
    .cache/puppeteer`),
};

/** Matches file names that suggest a credential, such as `.env` or `id_rsa`, in any folder. */
const SECRET_NAME = /^\.env|\.(env|pem|key|p12|pfx|jks)$|^id_[a-z\d]+$|credential|secret|token|password|^auth\.json$/i;

export interface Limits {
  platform: Platform;
  /** The home folder. Symlinks are resolved in this path and in the others of `Limits`. */
  home: string;
  /** The repository's root, or the working folder if the repository contains the home folder or its dotfiles. */
  project: string;
  /** The folders under which tools keep their caches, such as `~/.cache`. */
  cacheFolders: string[];
  /** Whether a folder inside `project` belongs to a nested git checkout, or contains one. */
  reachesOtherProject(folder: string): boolean;
  /** The paths that commands are never given access to. For a symlink, both the link and its target are listed. */
  places: { path: string; reason: Reason }[];
}

/** Why commands must never get access to `path`, such as "it is a credential". Undefined if access is fine. */
export function whyOffLimits({ platform, home, places }: Limits, path: string): string | undefined {
  const { basename, sep } = pathsOn(platform);
  // Compare in lower case: macOS ignores case, and a path that does not exist yet cannot be normalised on disk.
  const asFolder = (name: string): string => (name.endsWith(sep) ? name : name + sep).toLowerCase();
  const within = (folder: string, inner: string): boolean => asFolder(inner).startsWith(asFolder(folder));
  const inside = (folder: string): string => (within(path, folder) ? 'is' : 'is in');
  if (within(path, home)) return `it ${within(home, path) ? 'is' : 'holds'} ${OFF_LIMITS.home}`;
  const around = places.find((place) => within(place.path, path));
  if (around) return `it ${inside(around.path)} ${OFF_LIMITS[around.reason]}`;
  const held = places.find((place) => within(path, place.path));
  if (held) return `it holds ${OFF_LIMITS[held.reason]}`;
  if (SECRET_NAME.test(basename(path))) return `it is named like ${OFF_LIMITS.credential}`;
  if (path.split(sep).some((name) => GUARDED_FOLDERS.includes(name.toLowerCase())))
    return `it holds ${OFF_LIMITS.code}`;
  return isGlob(path) || /[{}\p{Cc}]/u.test(path) ? `it has ${OFF_LIMITS.pattern}` : undefined;
}

/** Why commands must never get access to a host, as with a cloud metadata address. Undefined if access is fine. */
export function whyHostOffLimits(name: string): string | undefined {
  const isAddress = /^((0|[1-9]\d{0,2})\.){3}(0|[1-9]\d{0,2})$/.test(name);
  if (!isAddress && !/^([a-z\d_][\w-]*\.)*(?!0x)[a-z][a-z\d-]*$/.test(name)) return 'it is not the name of one host';
  const isMetadata = /^(169\.254\.|0\.|100\.100\.100\.200$|(metadata|instance-data)(\.|$))/.test(name);
  return isMetadata ? "it hands out a cloud machine's credentials" : undefined;
}
