/** The first Codex that reads profiles from `NAME.config.toml`. */
export const OLDEST_SUPPORTED = '0.134.0';

export const INSTALL_COMMAND = 'npm install -g @openai/codex';

/** Goes by the three numbers, so that a pre-release counts as its release. */
export function isOlder(version: string, than: string): boolean {
  const [ours = [], theirs = []] = [version, than].map((text) =>
    text.split('.', 3).map((part) => Number.parseInt(part, 10)),
  );
  return (ours.map((part, index) => part - (theirs[index] ?? 0)).find((gap) => gap !== 0) ?? 0) < 0;
}
