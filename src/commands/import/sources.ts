import { createReadStream, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Setup } from '../../model/config/setup.ts';
import { Failure, UsageFailure } from '../../model/failure.ts';
import { holdsAnything, type Source } from '../../model/import/gather.ts';
import { agentFiles } from '../../model/import/places.ts';
import { readLooseJson } from '../../model/loose-json.ts';
import type { Message } from '../../model/review.ts';
import { attempt, fileFailure } from '../../system/errors.ts';

/** `~/.claude.json` holds Claude Code's history too, and outgrows the limit of a config. */
const MAX_MIB = 32;

const STDIN = 'standard input';

async function readSources(path: string): Promise<Source[]> {
  const chunks: Buffer[] = [];
  let size = 0;
  let text: string;
  try {
    for await (const chunk of path === STDIN ? process.stdin : createReadStream(path)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_MIB * 2 ** 20)
        throw new Failure(`It is larger than the limit of ${MAX_MIB} MiB.`, 'Import a part of it.', { file: path });
    }
    text = new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks));
  } catch (error) {
    const { message, remedy, place } = fileFailure(error, 'read it', path);
    throw new UsageFailure(message, remedy, place);
  }
  return readLooseJson(text, path).flatMap((json) => (holdsAnything(json) ? { path, json } : []));
}

/** The file that was named, or `-` for standard input. */
export async function namedSources({ machine }: Setup, typed: string): Promise<Source[]> {
  const file = typed === '-' ? STDIN : resolve(machine.cwd, typed);
  const sources = await readSources(file);
  if (sources.length > 0) return sources;
  const remedy = 'Give JSON with `mcpServers`, `servers` or `permissions`, or one server. Nothing was written.';
  throw new UsageFailure('It holds no MCP servers and no permissions.', remedy, { file });
}

/** The other agents' files on this machine. One that cannot be read does not hold up the rest. */
export async function foundSources(setup: Setup, forProject: boolean): Promise<[Source[], Message[]]> {
  const sources: Source[] = [];
  const faults: Message[] = [];
  for (const { path, isProjects } of agentFiles(setup.machine, setup.project.root, process.env)) {
    if ((forProject && !isProjects) || !attempt(() => statSync(path).isFile())) continue;
    try {
      sources.push(...(await readSources(path)).map((source) => ({ ...source, spreads: isProjects && !forProject })));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      faults.push({ severity: 'warning', message: error.message, place: error.place, remedy: 'It is skipped.' });
    }
  }
  return [sources, faults];
}
