/** The first Codex that reads profiles from `NAME.config.toml`. */
export const OLDEST_SUPPORTED = '0.134.0';

export const INSTALL_COMMAND = 'npm install -g @openai/codex';

/** How to upgrade Codex, by a sign of its installer in the binary's real path. The first that matches counts. */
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

/** Goes by the three numbers, so that a pre-release counts as its release. */
export function isOlder(version: string, than: string): boolean {
  const [ours = [], theirs = []] = [version, than].map((text) =>
    text.split('.', 3).map((part) => Number.parseInt(part, 10)),
  );
  return (ours.map((part, index) => part - (theirs[index] ?? 0)).find((gap) => gap !== 0) ?? 0) < 0;
}
