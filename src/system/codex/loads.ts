import { availableParallelism } from 'node:os';
import { ownFiles, type Setup } from '../../model/config/setup.ts';
import { MASK, maskInside, secretsIn } from '../../model/secrets/mask.ts';
import { withoutTrust } from '../../model/subjects/trust/lookup.ts';
import type { Rejection, Verdict } from '../../model/verdict.ts';
import { askCodex, NONSENSE, NoAnswer, runCodex } from './run.ts';
import { withScratch } from './scratch.ts';
import { stageSetup, unstage } from './stage.ts';

/** One way of starting Codex. */
export interface Launch {
  profile?: string;
  inProject?: boolean;
}

/** Codex loads its whole config before it finds that no server has this name. It starts nothing and stays offline. */
const LOAD_ONLY = ['mcp', 'get', 'codex-setup-absent-server'];

/** The first cause in Codex's error chain. The lines after it repeat it, or quote the file. */
function parseRejection(stderr: string): Rejection | undefined {
  const [, headline = '', rest = ''] = /^Error:? (.*config.*)\n?([\s\S]*)/m.exec(stderr) ?? [];
  if (!headline) return undefined;
  const cause = /^(?:\s*Caused by:)?\s*(?:0: )?(\S.*)/.exec(rest)?.[1] ?? headline;
  const [, file, line, message = cause] = /^(.+?\.toml):(\d+):\d+: (.*)/.exec(cause) ?? [];
  return { message, place: file ? { file, line: Number(line) } : undefined, key: /^ *in `(.+)`$/m.exec(rest)?.[1] };
}

/** Codex quotes the values that it rejects. */
function withoutSecrets(text: string, setup: Setup): string {
  const secrets = ownFiles(setup).flatMap((file) => secretsIn(withoutTrust(file.doc.data)));
  const hide = (said: string, secret: string): string =>
    said.replaceAll(JSON.stringify(secret), `"${MASK}"`).replaceAll(`\`${secret}\``, MASK);
  return maskInside(secrets.map((secret) => secret.text).reduce(hide, text));
}

/** Runs as many at a time as there are cores, so that none waits long enough to look hung. */
export async function inTurns<Item, Result>(
  items: readonly Item[],
  run: (item: Item) => Promise<Result>,
  atOnce = availableParallelism(),
): Promise<Result[]> {
  const results: Result[] = [];
  const queue = items.entries();
  const worker = async (): Promise<void> => {
    for (const [index, item] of queue) results[index] = await run(item);
  };
  await Promise.all(Array.from({ length: atOnce }, worker));
  return results;
}

/** Has the installed Codex load a private copy of the setup, once for each launch. */
export function checkLoads(setup: Setup, launches: readonly Launch[]): Promise<Verdict> {
  return askCodex(({ command, version }) =>
    withScratch(async (scratch): Promise<Verdict> => {
      const stage = stageSetup(setup, scratch);
      const results = await inTurns(launches, async ({ profile, inProject }): Promise<Rejection[]> => {
        const { cwd, args } = (inProject && stage.project) || { cwd: scratch.cwd, args: [] };
        const selection = profile === undefined ? [] : [`--profile=${profile}`];
        const { stderr } = await runCodex(command, [...args, ...selection, ...LOAD_ONLY], { ...scratch, cwd });
        if (stderr.includes('No MCP server named')) return [];
        const rejection = parseRejection(
          withoutSecrets(unstage(stderr, stage, scratch, setup.machine.codexHome), setup),
        );
        if (!rejection) throw new NoAnswer(NONSENSE);
        return [{ ...rejection, profile }];
      });
      const rejections = results.flat();
      return rejections.length === 0 ? { state: 'loads', version } : { state: 'rejects', version, rejections };
    }),
  );
}
