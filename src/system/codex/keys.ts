import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { SNAPSHOT_CATALOG } from '../../model/catalog.ts';
import {
  ANY_NAME,
  ANY_VALUE,
  compareListing,
  loadsEmpty,
  type ReleaseKeys,
  shapeFromComplaint,
  shapeIn,
} from '../../model/config/release-keys.ts';
import { inheritedBy } from '../../model/config/resolve.ts';
import { keysAt, shapeAt } from '../../model/config/schema.ts';
import { fileExists, type Setup } from '../../model/config/setup.ts';
import { cacheFolder } from '../../start/cache-folder.ts';
import { applyToData } from '../../toml/edits.ts';
import { formatDocument } from '../../toml/format.ts';
import { formatKey } from '../../toml/keys.ts';
import { entriesAt, isTable, type TomlTable, type TomlValue, valueAt } from '../../toml/values.ts';
import { attempt } from '../errors.ts';
import { inTurns } from './loads.ts';
import { askCodex, type Codex, NoAnswer, runCodex } from './run.ts';
import { putFile, type Scratch, withScratch } from './scratch.ts';

/** With this config a serving Codex runs no program, and has no address to call. */
const IDLE: TomlTable = {
  model_provider: ANY_NAME,
  model_providers: { [ANY_NAME]: { name: ANY_NAME, base_url: 'none:' } },
  features: { plugins: false },
  analytics: { enabled: false },
};

const REQUESTS = [
  { id: 'start', method: 'initialize', params: { clientInfo: { name: 'codex-setup', version: '1' } } },
  { id: 'read', method: 'config/read', params: {} },
];

/** Each takes a run of Codex. Any further key is offered without its type. */
const MAX_TYPED = 40;

/** Stands for JSON's null, which TOML lacks. */
const UNSET = '';

/** Saves `IDLE` with these values, and gives Codex's complaint if it does not load that. */
async function load(
  { command }: Codex,
  scratch: Scratch,
  values: [string[], TomlValue][],
): Promise<string | undefined> {
  const edits = values.map(([path, value]) => ({ op: 'set', path, value }) as const);
  const config = applyToData({ ...IDLE, sqlite_home: scratch.home }, edits);
  putFile(join(scratch.home, 'config.toml'), formatDocument(config));
  const { exitCode, stderr } = await runCodex(command, ['features', 'list'], scratch);
  return exitCode === 0 ? undefined : stderr;
}

/** Codex's account of a config that has these tables, all empty. It names every key that they could hold. */
function listKeys(codex: Codex, tables: string[][]): Promise<TomlTable | undefined> {
  return withScratch(async (scratch) => {
    const empty = tables.flatMap((path): [string[], TomlValue][] => (valueAt(IDLE, path) ? [] : [[path, {}]]));
    // With a config that does not load, Codex would serve with its defaults, and those go online.
    if ((await load(codex, scratch, empty)) !== undefined) return undefined;
    let listing: TomlValue | undefined;
    await runCodex(codex.command, ['app-server'], scratch, {
      env: { GIT_ALLOW_PROTOCOL: 'none' },
      converse(input, output) {
        input.write(REQUESTS.map((request) => `${JSON.stringify(request)}\n`).join(''));
        createInterface({ input: output }).on('line', (line) => {
          const message: TomlValue | undefined = attempt(() => JSON.parse(line, (_, value) => value ?? UNSET));
          if (valueAt(message, ['id']) !== 'read') return;
          listing = valueAt(message, ['result', 'config']);
          input.end();
        });
      },
    });
    return isTable(listing) ? listing : undefined;
  });
}

const complaintAbout = (codex: Codex, path: string[]): Promise<string | undefined> =>
  withScratch((scratch) => load(codex, scratch, [[path, 'made-up']]));

function unsetIn(value: TomlValue, path: string[] = []): string[][] {
  return value === UNSET ? [path] : entriesAt(value, []).flatMap(([name, inner]) => unsetIn(inner, [...path, name]));
}

/** Each answer names the tables to look into next. If one of those does not load empty, the answer before it stands. */
async function keysOf(codex: Codex, tables: string[][], known?: ReleaseKeys): Promise<ReleaseKeys | undefined> {
  const listing = await listKeys(codex, tables);
  if (!listing) return known;
  const { lacked, added: paths } = compareListing(listing);
  const added = await inTurns(paths, async (path) => {
    const isTyped = paths.indexOf(path) < MAX_TYPED;
    const shape = known?.added.find((old) => formatKey(old.path) === formatKey(path))?.shape;
    return { path, shape: shape ?? (isTyped ? shapeFromComplaint(await complaintAbout(codex, path)) : ANY_VALUE) };
  });
  const release = { lacked, added };
  const opened = new Set(tables.map(formatKey));
  // A provider's tables change how it signs in, and most are refused when empty.
  const closed = unsetIn(listing).filter(
    (path) => path[0] !== 'model_providers' && !opened.has(formatKey(path)) && loadsEmpty(shapeIn(release, path)),
  );
  return closed.length > 0 ? keysOf(codex, [...tables, ...closed], release) : release;
}

export function releaseKeys(codex: Codex): Promise<ReleaseKeys | undefined> {
  return keysOf(
    codex,
    keysAt([]).flatMap((name) => (loadsEmpty(shapeAt([name])) ? [[name]] : [])),
  );
}

/** The answer holds for as long as the release and our snapshot do, so it is kept. */
async function cachedKeys(codex: Codex): Promise<ReleaseKeys | undefined> {
  const folder = attempt(cacheFolder);
  const file = folder && join(folder, 'keys.json');
  const stamp = JSON.stringify([codex, SNAPSHOT_CATALOG.version]);
  const saved = file && attempt(() => JSON.parse(readFileSync(file, 'utf8')));
  if (saved?.stamp === stamp) return saved.keys;
  const keys = await releaseKeys(codex).catch((error) => {
    // No save depends on this answer, so a Codex that fails here is still asked to check one.
    if (error instanceof NoAnswer) return undefined;
    throw error;
  });
  if (file && keys) attempt(() => putFile(file, JSON.stringify({ stamp, keys })));
  return keys;
}

/**
 * How the installed Codex's keys differ from the snapshot's. Undefined when it is that release, or does not say. Under
 * an administrator's config it is not asked, since a serving Codex would act on that.
 */
export async function installedKeys(setup: Setup): Promise<ReleaseKeys | undefined> {
  if (inheritedBy(setup, setup.user.path).layers.some(({ file }) => fileExists(file))) return undefined;
  const answer = await askCodex(async (codex) =>
    codex.version === SNAPSHOT_CATALOG.version ? undefined : cachedKeys(codex),
  );
  return answer && 'lacked' in answer ? answer : undefined;
}
