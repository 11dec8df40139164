import type { Flags } from './session.ts';
import { COMMANDS, type CommandSpec, INIT } from './specs.ts';

export interface Invocation {
  spec: CommandSpec;
  args: string[];
  flags: Flags & Record<string, unknown>;
  isDefault: boolean;
}

/** A sound command line with no flag needs no parser, whose loading takes a fifth of a short command. */
export function invocationWithoutFlags(argv: readonly string[]): Invocation | undefined {
  if (argv.length === 0) return { spec: INIT, args: [], flags: {}, isDefault: true };
  const spec = COMMANDS.find(({ name, load }) => load && name.split(' ').every((word, index) => word === argv[index]));
  if (!spec || argv.some((word) => word.startsWith('-'))) return undefined;
  const args = argv.slice(spec.name.split(' ').length);
  const usages = (spec.args ?? []).map(({ usage }) => usage);
  const least = usages.filter((usage) => usage.startsWith('<')).length;
  const most = usages.at(-1)?.includes('...') ? Number.POSITIVE_INFINITY : usages.length;
  return args.length >= least && args.length <= most ? { spec, args, flags: {}, isDefault: false } : undefined;
}
