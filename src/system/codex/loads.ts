import { basename, dirname, join } from 'node:path';
import { strictModeSkips } from '../../model/core/checks/unknown-keys.ts';
import { cloudDefinitions } from '../../model/core/config/delivered.ts';
import { anchoringEdits, stackOf } from '../../model/core/config/layers.ts';
import { type ConfigFile, hasProjectFile, ownFiles, type Setup } from '../../model/core/config/setup.ts';
import { trustKey, withoutTrust } from '../../model/core/config/trust.ts';
import { factsAt } from '../../model/core/keys/facts.ts';
import { MCP_SERVERS } from '../../model/core/keys/mcp.ts';
import { LOG_DIR, SQLITE_HOME } from '../../model/core/keys/privacy.ts';
import { MODEL_PROVIDERS } from '../../model/core/keys/providers.ts';
import { PROJECT_ROOT_MARKERS, PROJECTS_KEY, TRUST_LEVEL } from '../../model/core/keys/trust.ts';
import { shapeAt, WRONG_EVERYWHERE } from '../../model/core/schema.ts';
import { MASK, maskInside, secretsIn } from '../../model/core/secrets/mask.ts';
import type { Rejection, Verdict } from '../../model/core/verdict.ts';
import { behaviourOf } from '../../model/core/versions.ts';
import { isProfileName } from '../../model/subjects/profiles/index.ts';
import { applyToData, type Edit } from '../../toml/edits.ts';
import type { TomlTable, TomlValue } from '../../toml/values.ts';
import { editToml } from '../../toml/write/editor.ts';
import { formatDocument } from '../../toml/write/format.ts';
import { askCodex, type Codex, mapConcurrently, NoAnswer, runCodex, UNEXPECTED_ANSWER } from './run.ts';
import { putConfig, putFile, type Scratch, withScratch } from './scratch.ts';

/** Names the profile that marks our copy of the project as trusted. Editing config.toml would shift error lines. */
const TRUSTS_COPY = 'codex-setup-project-copy';

/** Copies a setup's files into a scratch folder, where Codex can load them. */
export function stageSetup(setup: Setup, scratch: Scratch) {
  const originals = new Map<string, string>();
  // A config may refer to a file that has not been saved yet, so copy that file's planned text too.
  const copyNamed = (path: string): string | undefined => {
    const text = setup.texts.get(path)?.text;
    if (text === undefined) return undefined;
    const to = join(scratch.home, 'named', String(originals.size), basename(path));
    putFile(to, text);
    originals.set(to, path);
    return to;
  };
  const copy = (file: ConfigFile, to: string, more: Edit[] = []): void => {
    if (file.text === undefined && more.length === 0) return;
    const edits = [...anchoringEdits(setup.machine, file, copyNamed), ...more];
    putFile(to, file.fault ? (file.text ?? '') : editToml(file.doc, edits).text);
    originals.set(to, file.path);
  };
  copy(setup.user, join(scratch.home, 'config.toml'), cloudDefinitions(setup));
  for (const file of setup.overlays.values()) copy(file, join(scratch.home, basename(file.path)));

  let cwd: string | undefined;
  for (const { kind, file, skipped } of setup.project.folders.length > 0 ? stackOf(setup).layers : []) {
    if (kind !== 'project' || skipped) continue;
    cwd = join(cwd ?? scratch.cwd, 'inner');
    copy(file, join(cwd, '.codex', 'config.toml'));
  }
  const projects = { [trustKey(setup.machine.platform, scratch.cwd)]: { [TRUST_LEVEL]: 'trusted' } };
  const trust = { [PROJECT_ROOT_MARKERS]: ['.git'], [PROJECTS_KEY]: projects };
  if (cwd) putFile(join(scratch.home, `${TRUSTS_COPY}.config.toml`), formatDocument(trust));
  return {
    /** The folder and profile that start Codex in the project's copy. Undefined if no project config would load. */
    project: cwd && { cwd, profile: TRUSTS_COPY },
    /** Replaces the paths of the scratch copies in Codex's output with the paths of the user's real files. */
    withRealPaths(text: string): string {
      const named = [...originals].reduce((said, [copy, original]) => said.replaceAll(copy, () => original), text);
      return named.replaceAll(scratch.home, () => setup.machine.codexHome).replaceAll(dirname(scratch.home), '');
    },
  };
}

/** How to start Codex for a check: with which `--profile`, and whether inside the project. */
export interface Launch {
  profile?: string;
  inProject?: boolean;
}

/** Asks Codex for an MCP server that does not exist. Codex loads its config, then exits without starting anything. */
const LOAD_ONLY = ['mcp', 'get', 'codex-setup-absent-server'];

/** Reads the first cause from Codex's error chain. The later lines only repeat it or quote the file. */
function parseRejection(stderr: string): Rejection | undefined {
  const [, headline = '', rest = ''] = /^Error:? (.*config.*)\n?([\s\S]*)/m.exec(stderr) ?? [];
  if (!headline) return undefined;
  const cause = /^(?:\s*Caused by:)?\s*(?:0: )?(\S.*)/.exec(rest)?.[1] ?? headline;
  const [, file, line, message = cause] = /^(.+?\.toml):(\d+):\d+: (.*)/.exec(cause) ?? [];
  return { message, place: file ? { file, line: Number(line) } : undefined, key: /^ *in `(.+)`$/m.exec(rest)?.[1] };
}

/** Masks the config's secrets in Codex's error text, since Codex quotes the values that it rejects. */
function withoutSecrets(text: string, setup: Setup): string {
  const secrets = ownFiles(setup).flatMap((file) => secretsIn(withoutTrust(file.doc.data)));
  const hide = (said: string, secret: string): string =>
    said.replaceAll(JSON.stringify(secret), `"${MASK}"`).replaceAll(`\`${secret}\``, MASK);
  return maskInside(secrets.map((secret) => secret.text).reduce(hide, text));
}

/** Checks that the installed Codex can load a temporary copy of the config, started in each of the given ways. */
export function checkLoads(setup: Setup, launches: readonly Launch[]): Promise<Verdict> {
  return askCodex(({ command, version }) =>
    withScratch(async (scratch): Promise<Verdict> => {
      const stage = stageSetup(setup, scratch);
      const results = await mapConcurrently(launches, async ({ profile, inProject }): Promise<Rejection[]> => {
        const start = (inProject && stage.project) || { cwd: scratch.cwd, profile };
        const selection = start.profile === undefined ? [] : [`--profile=${start.profile}`];
        const { stderr } = await runCodex(command, [...selection, ...LOAD_ONLY], { ...scratch, cwd: start.cwd });
        if (stderr.includes('No MCP server named')) return [];
        const rejection = parseRejection(withoutSecrets(stage.withRealPaths(stderr), setup));
        if (!rejection) throw new NoAnswer(UNEXPECTED_ANSWER);
        return [{ ...rejection, profile }];
      });
      const rejections = results.flat();
      return rejections.length === 0 ? { state: 'loads', version } : { state: 'rejects', version, rejections };
    }),
  );
}

/** Checks that Codex loads the config with no profile, with each profile, and inside the project. */
export async function loadEveryWay(setup: Setup): Promise<Verdict> {
  const profiles = [...setup.overlays.keys()].filter(isProfileName).map((profile) => ({ profile }));
  const launches = [{}, ...profiles, ...(hasProjectFile(setup.project) ? [{ inProject: true }] : [])];
  const verdict = await checkLoads(setup, launches);
  const isPartial = verdict.state === 'loads' && ownFiles(setup).some(({ fault }) => fault?.isOurLimit);
  return isPartial ? { state: 'skipped', reason: 'a file is too large to be checked' } : verdict;
}

/** Builds a config that sets only `path`, so that any error from Codex must be about that one setting. */
export function aloneInConfig(path: string[], value: TomlValue): TomlTable {
  const [table = '', name = '', key] = path;
  // Codex checks a server's or provider's required keys before its other keys, so supply the required key.
  const needs: Record<string, TomlTable> = {
    [MCP_SERVERS]: factsAt(path).transport === 'url' ? { url: 'http://127.0.0.1/' } : { command: 'true' },
    [MODEL_PROVIDERS]: { name },
  };
  const entry = key !== undefined && Object.hasOwn(needs, table) ? needs[table] : undefined;
  return applyToData(entry ? { [table]: { [name]: entry } } : {}, [{ op: 'set', path, value }]);
}

/** Runs Codex with `--strict-config` on `config`, which makes Codex reject unknown keys. */
export function loadStrictly({ command, version }: Codex, config: TomlTable) {
  return withScratch(async (scratch) => {
    // Older releases support `--strict-config` only in `exec`. That command writes a database and a log, so send both
    // to the scratch folder.
    const [call, folders] = behaviourOf(version).printsStartupConfig
      ? [['app-server', '--print-startup-config'], {}]
      : [['exec', '--skip-git-repo-check', '--ephemeral'], { [SQLITE_HOME]: scratch.home, [LOG_DIR]: scratch.home }];
    putConfig(scratch.home, formatDocument({ ...config, ...folders }));
    const { stdout, stderr } = await runCodex(command, [...call, '--strict-config'], scratch);
    const said = stdout + stderr;
    const loads = /appServerVersion|No prompt provided/.test(said);
    if (!loads && !/config|^Error/im.test(said)) throw new NoAnswer(UNEXPECTED_ANSWER);
    return {
      loads,
      /** The first dotted key that this Codex does not know. Also undefined if Codex stopped at a bad value first. */
      unknownKey: /unknown configuration field `([^`]+)`/.exec(said)?.[1],
      /** True if Codex stopped at a table that lacks a required key, and so may not have checked the other keys. */
      isIncomplete: said.includes('missing field'),
    };
  });
}

/** Whether the installed Codex ignores the config key at `path`. */
export async function ignoresKey(codex: Codex, path: string[], value: TomlValue): Promise<boolean> {
  const load = (tried: TomlValue) => loadStrictly(codex, aloneInConfig(path, tried));
  if ((await load(value)).unknownKey) return true;
  // In some tables, Codex does not report unknown keys. There we try a value of the wrong type: Codex loads such a
  // value only if it ignores the key.
  const isTyped = (shapeAt(path)?.type ?? 'any') !== 'any';
  const mayPass = strictModeSkips(path) || (path.length > 1 && !behaviourOf(codex.version).namesUnknownInnerKeys);
  return mayPass && isTyped && (await load(WRONG_EVERYWHERE)).loads;
}
