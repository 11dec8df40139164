import { join } from 'node:path';
import { isOlder } from '../../model/versions.ts';
import { type Codex, NoAnswer, runCodex } from './run.ts';
import { putFile, withScratch } from './scratch.ts';

const PRINTS_STARTUP_CONFIG = '0.164.0';

/** Both calls stop once the config is loaded. `exec` opens databases first, which must stay in the scratch folder. */
function strictCall({ version }: Codex, home: string): string[] {
  if (!isOlder(version, PRINTS_STARTUP_CONFIG)) return ['app-server', '--strict-config', '--print-startup-config'];
  const folders = ['sqlite_home', 'log_dir'].flatMap((key) => ['-c', `${key}=${JSON.stringify(home)}`]);
  return ['exec', '--strict-config', '--skip-git-repo-check', '--ephemeral', ...folders];
}

/** The first key of a config that this Codex does not know, dotted. A wrong value may be reported first and hide it. */
export function firstUnknownKey(codex: Codex, text: string): Promise<string | undefined> {
  return withScratch(async (scratch) => {
    putFile(join(scratch.home, 'config.toml'), text);
    const { stdout, stderr } = await runCodex(codex.command, strictCall(codex, scratch.home), scratch);
    if (!/appServerVersion|No prompt provided|config/i.test(stdout + stderr)) {
      throw new NoAnswer('`codex` gave an answer that makes no sense');
    }
    return /unknown configuration field `([^`]+)`/.exec(stdout + stderr)?.[1];
  });
}
