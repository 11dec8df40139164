import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Puts programs on the world's PATH that do nothing but say whether they could write outside the sandbox. */
export function addStandIns(world, names) {
  const script = `#!/bin/sh\nif (: > ${world.root}/mark) 2>/dev/null; then echo ran-outside >&2; else echo ran-inside >&2; fi\n`;
  for (const name of names) writeFileSync(join(world.bin, name), script, { mode: 0o755 });
}

/** What a session does with a line of stand-ins: `refused`, or where it ran and whether it asked first. */
export async function observe(session, line) {
  const { status, asked, output } = await session.run(line);
  if (status === null) return 'refused';
  return `${asked ? 'asked, ' : ''}${/ran-(inside|outside)/.exec(output)?.[1] ?? output}`;
}

/** The same, as `rules test` foretells it. */
export function foretell(world, line) {
  const { decision, sandboxed } = JSON.parse(world.run(['rules', 'test', '--json', '--', line]).stdout);
  if (decision === 'forbidden') return 'refused';
  return `${decision === 'prompt' ? 'asked, ' : ''}${sandboxed ? 'inside' : 'outside'}`;
}
