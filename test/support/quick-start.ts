import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { removeFolder } from './files.ts';

// Codex spends nearly half of a short session on two things that no test judges: creating its SQLite databases in a new
// home, and parsing the machine's certificates. So each worker keeps one set of databases in memory for all its worlds,
// and Codex is given a single certificate.

const CERTIFICATE = 'certificate.pem';

/** Vitest's global setup. The workers inherit the variable. */
export function setup() {
  const folder = mkdtempSync('/dev/shm/codex-setup-test-');
  writeFileSync(join(folder, CERTIFICATE), `${rootCertificates[0]}\n`);
  process.env.CODEX_SETUP_QUICK_START = folder;
  return () => removeFolder(folder);
}

/** The variables that point a release of Codex at the shared databases and the certificate, if this run has them. */
export function quickStartVariables({ binary, version }) {
  const top = process.env.CODEX_SETUP_QUICK_START;
  if (!top) return {};
  const folder = join(top, `${version}-${process.pid}`);
  const variables = { CODEX_SQLITE_HOME: folder, SSL_CERT_FILE: join(top, CERTIFICATE) };
  if (!existsSync(folder)) {
    mkdirSync(folder);
    // With no prompt this only creates the databases. Two sessions that start together could trip over that.
    const env = { ...variables, HOME: folder, CODEX_HOME: folder };
    spawnSync(binary, ['exec', '--skip-git-repo-check', '--ephemeral'], { cwd: folder, env, input: '' });
  }
  return variables;
}

/** Bubblewrap's arguments that keep the files of `quickStartVariables` in sight when /dev/shm is replaced. */
export function quickStartMounts() {
  const top = process.env.CODEX_SETUP_QUICK_START;
  return top ? ['--bind', top, top] : [];
}
