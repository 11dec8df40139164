import { strictModeSkips } from '../../model/core/checks/unknown-keys.ts';
import { factsAt } from '../../model/core/keys/facts.ts';
import { MCP_SERVERS } from '../../model/core/keys/mcp.ts';
import { LOG_DIR, SQLITE_HOME } from '../../model/core/keys/privacy.ts';
import { MODEL_PROVIDERS } from '../../model/core/keys/providers.ts';
import { shapeAt, WRONG_EVERYWHERE } from '../../model/core/schema.ts';
import { behaviourOf } from '../../model/core/versions.ts';
import { applyToData } from '../../toml/edits.ts';
import type { TomlTable, TomlValue } from '../../toml/values.ts';
import { formatDocument } from '../../toml/write/format.ts';
import { type Codex, NoAnswer, runCodex, UNEXPECTED_ANSWER } from './run.ts';
import { putConfig, withScratch } from './scratch.ts';

/** Builds a config with only this setting, so that no other error can hide whether Codex accepts it. */
export function aloneInConfig(path: string[], value: TomlValue): TomlTable {
  const [table = '', name = '', key] = path;
  // Codex rejects a server or provider that lacks a required key before it checks the others, so supply that key.
  const needs: Record<string, TomlTable> = {
    [MCP_SERVERS]: factsAt(path).transport === 'url' ? { url: 'http://127.0.0.1/' } : { command: 'true' },
    [MODEL_PROVIDERS]: { name },
  };
  const entry = key !== undefined && Object.hasOwn(needs, table) ? needs[table] : undefined;
  return applyToData(entry ? { [table]: { [name]: entry } } : {}, [{ op: 'set', path, value }]);
}

/** Has Codex check `config` strictly and exit. */
export function loadStrictly({ command, version }: Codex, config: TomlTable) {
  return withScratch(async (scratch) => {
    // An older release checks strictly only in `exec`, which also writes a database and a log.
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
      /** Codex stopped at a table that lacks a required key, so it may not have checked the rest. */
      isIncomplete: said.includes('missing field'),
    };
  });
}

/** Whether the installed Codex ignores the config key at `path`. */
export async function ignoresKey(codex: Codex, path: string[], value: TomlValue): Promise<boolean> {
  const load = (tried: TomlValue) => loadStrictly(codex, aloneInConfig(path, tried));
  if ((await load(value)).unknownKey) return true;
  // In some tables Codex never reports unknown keys. There, a key is unknown if Codex accepts a value of a wrong type.
  const isTyped = (shapeAt(path)?.type ?? 'any') !== 'any';
  const mayPass = strictModeSkips(path) || (path.length > 1 && !behaviourOf(codex.version).namesUnknownInnerKeys);
  return mayPass && isTyped && (await load(WRONG_EVERYWHERE)).loads;
}
