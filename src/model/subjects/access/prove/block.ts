/** Something in the sandbox that may have stopped a command. */
export interface Block {
  kind:
    | 'project'
    /** A toolchain's cache, for which Codex gets one of its own. */
    | 'caches'
    | 'folder'
    /** A folder that has to exist, and that the command may not make. */
    | 'missing'
    | 'hidden'
    | 'git'
    | 'localhost'
    | 'host'
    | 'network';
  /** A real path, or a host. */
  subject?: string;
  /** Why it is never lifted, as a clause. */
  offLimits?: string;
  /** Nothing in the output points to it. */
  isBlind?: boolean;
  /** It is lifted to learn what comes next, and counts only if the command cannot pass without it. */
  isStep?: boolean;
  /** Every other change builds on this one. */
  isBase?: boolean;
}

export const includesBlock = (blocks: readonly Block[], { kind, subject }: Block): boolean =>
  blocks.some((one) => one.kind === kind && one.subject === subject);

export const subjectsOf = (blocks: readonly Block[], ...kinds: Block['kind'][]): string[] =>
  blocks.flatMap(({ kind, subject }) => (kinds.includes(kind) && subject) || []);
