import { isWithin, type Machine, pathsOn } from '../paths.ts';

/** What Codex keeps at the top of its home for itself: the login, history, caches and an administrator's policy. */
const CODEX_OWN =
  /^(history\.jsonl|session_index\.jsonl|(archived_)?sessions|shell_snapshots|logs?|\.?tmp|cache|memories|secrets|plugins|packages|worktrees|\.sandbox.*|.*\.sqlite.*|(version|config|models_cache|cloud-.*|\.codex-global-state)\.json|installation_id|managed_config\.toml)$/i;
/** In any folder: logins, keys, and what a tool installs or runs by itself. */
const PRIVATE = /^(auth\.json.*|\.credentials\.json|\.env.*|\.(ssh|aws|gnupg|netrc|git|codex)|node_modules)$/i;
/** `..`, and the spellings that Windows reads as another name. */
const UNSAFE = /^$|[. ]$|[\\:\p{Cc}]|~\d/u;

/** The path from `folder` down to `path`, with `/` on every platform. Undefined for a path outside it. */
export function nameIn({ platform }: Machine, folder: string, path: string): string | undefined {
  const { relative, sep } = pathsOn(platform);
  return isWithin(platform, folder, path) ? relative(folder, path).replaceAll(sep, '/') : undefined;
}

export const isPrivateName = (part: string): boolean => PRIVATE.test(part);

/** Whether a file of this name in Codex's home can be part of a person's setup, and so be exported or written. */
export function canTravel(name: string): boolean {
  const parts = name.split('/');
  return !CODEX_OWN.test(parts[0] ?? '') && !parts.some((part) => PRIVATE.test(part) || UNSAFE.test(part));
}

export const isProse = (path: string): boolean => /\.(md|markdown|txt)$/i.test(path);

export function isScript(path: string, text = ''): boolean {
  return (
    /\.((ba|z|fi)?sh|py|[cm]?[jt]s|rb|pl|lua|ps1|cmd|bat|awk|jq|applescript)$/i.test(path) || text.startsWith('#!')
  );
}
