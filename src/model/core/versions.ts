/** The first Codex that reads profiles from `NAME.config.toml`. */
export const OLDEST_SUPPORTED = '0.134.0';

export const INSTALL_COMMAND = 'npm install -g @openai/codex';

/** How to upgrade Codex, chosen by the first pattern that matches the real path of its binary. */
const UPGRADES: readonly [sign: RegExp, advice: string][] = [
  [/\.app\/Contents\/|\/AppData\/Local\/OpenAI\/Codex\//i, 'update the desktop app'],
  [/\/Caskroom\/codex\//, 'brew upgrade --cask codex'],
  [/\/Cellar\/codex\//, 'brew upgrade codex'],
  [/\/WinGet\//i, 'winget upgrade OpenAI.Codex'],
  [/\/scoop\/(shims|apps\/codex)\//i, 'scoop update codex'],
  [/^\/nix\/store\//, 'update it through Nix'],
  [/\/mise\/(shims|installs\/[^/]*codex)\//, 'mise upgrade'],
  [/\/\.?volta\//i, 'volta install @openai/codex@latest'],
  [/\/\.bun\//, 'bun install -g @openai/codex@latest'],
  [/\/\.?pnpm\//, 'pnpm add -g @openai/codex@latest'],
  [/\/yarn\/(data\/)?global\//i, 'yarn global add @openai/codex@latest'],
  [/\/node_modules\/|\/npm\/codex\.cmd$/i, `${INSTALL_COMMAND}@latest`],
  [/\/packages\/standalone\/|\/Programs\/OpenAI\/Codex\//i, "run Codex's install script again"],
];

export function upgradeAdvice(binary: string): string {
  const path = binary.replaceAll('\\', '/');
  return UPGRADES.find(([sign]) => sign.test(path))?.[1] ?? `replace ${binary} in the way that you installed it`;
}

/** Splits a version into numbers. A build from source reports 0.0.0, and counts as newer than any release. */
function numbersOf(version: string): number[] {
  const numbers = version.split('.', 3).map((part) => Number.parseInt(part, 10));
  return numbers.every((number) => number === 0) ? [Number.MAX_SAFE_INTEGER, 0, 0] : numbers;
}

/** Compares only major, minor and patch, so that a pre-release counts as its release. */
export function isOlder(version: string, than: string): boolean {
  const theirs = numbersOf(than);
  const gaps = numbersOf(version).map((part, index) => part - (theirs[index] ?? 0));
  return (gaps.find((gap) => gap !== 0) ?? 0) < 0;
}

/** The first Codex release with each behaviour. Each was found by testing the releases on both sides of the change. */
export const SINCE = {
  /** If the sandbox denies any path, even a command with an `allow` rule runs inside the sandbox. */
  denyVoidsAllow: '0.136.0',
  /** The command rules in `requirements.toml` still hold when another rules file is broken. */
  keepsRequiredRules: '0.143.0',
  /** Codex treats any `rm -f` as dangerous, wherever it stands in a command line, and even with no sandbox. */
  findsEveryForcedRm: '0.144.5',
  /** Codex splits a shell line into commands only if the line has no here-document and no word that might expand. */
  splitsOnlyLiterals: '0.149.0',
  /** In an untrusted project, Codex asks even about `ls`. */
  trustsNoCommand: '0.149.0',
  /** A granular `approval_policy` asks about a dangerous command even if its switches are set to `false`. */
  alwaysAsksAboutDanger: '0.168.0',
  /** The reasoning effort can be any text. Earlier releases refuse to start unless it is one of a few known words. */
  takesAnyEffort: '0.138.0',
  /** The approval policy "on-failure" is read as "on-request". */
  retiresOnFailure: '0.143.0',
  /** Codex refuses to start if the config sets the approval policy "untrusted". */
  refusesUntrusted: '0.149.0',
  /** `app-server` has the flag `--print-startup-config`. */
  printsStartupConfig: '0.164.0',
  /** Codex ends a command if the proxy refuses its request. The version is a guess: we only know 0.134.0 does not. */
  endsOnRefusal: '0.134.1',
  /** `features.use_legacy_landlock` breaks every command, even under `sandbox_mode`. This may have begun earlier. */
  refusesLandlock: '0.177.4',
  /** Strict mode reports unknown keys inside tables such as `[tui]`. This may have begun earlier, but after 0.134.0. */
  namesUnknownInnerKeys: '0.177.4',
  /** The command `codex mcp-server` is gone. It may have been removed earlier, but after 0.134.0. */
  lacksMcpServer: '0.177.4',
};

export type Behaviour = Record<keyof typeof SINCE, boolean>;

/** Which behaviours of `SINCE` a Codex release has. Without a version, the newest release is assumed. */
export function behaviourOf(version?: string): Behaviour {
  const has = (since: string): boolean => version === undefined || !isOlder(version, since);
  return Object.fromEntries(Object.entries(SINCE).map(([name, since]) => [name, has(since)])) as Behaviour;
}
