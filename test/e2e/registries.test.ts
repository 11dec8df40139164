import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findToolchains } from '../../src/model/subjects/toolchains/index.ts';
import { host } from '../../src/system/host.ts';
import { registryHosts } from '../../src/system/registries.ts';
import { setupOf } from '../support/setup.ts';

const ANSWER = '#!/bin/sh\necho "  -i, --index-url <url>  Base URL (default https://packages.test/simple)"\n';

test.each([
  ['pip', ['pip'], ['packages.test']],
  ['pip3', ['pip'], ['packages.test']],
  ['python3', [], []],
  ['node', [], []],
])('with only %s on the PATH, the toolchains are %j and their hosts %j', (program, toolchains, hosts) => {
  const bin = mkdtempSync(join(tmpdir(), 'codex-setup-test-'));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(bin, { recursive: true });
  });
  writeFileSync(join(bin, program), ANSWER, { mode: 0o755 });
  vi.stubEnv('PATH', bin);
  const setup = { ...setupOf({}), computer: { host, env: {} } };
  expect([findToolchains(setup).map(({ id }) => id), registryHosts(setup)]).toEqual([toolchains, hosts]);
});
