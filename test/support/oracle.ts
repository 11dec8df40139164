import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { CURRENT } from './codex.ts';

/** With these, a serving Codex makes no outside connection. */
export const OFFLINE = [
  'features.plugins=false',
  'analytics.enabled=false',
  'model_provider="offline"',
  'model_providers.offline={name="offline",base_url="http://127.0.0.1:9/v1"}',
].flatMap((override) => ['-c', override]);

/**
 * Asks the real Codex what it loaded in a folder: the merged config, its origins, and the resolved sandbox and
 * approval policy. This starts MCP servers, so it is only for fixtures that name none.
 */
export async function askOracle(world, cwd = 'app', codex = CURRENT) {
  const child = spawn(...world.wrap(codex.binary, ['app-server', ...OFFLINE]), {
    cwd: world.path(cwd),
    env: world.env,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const exited = new Promise((done) => child.on('close', done));
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const call = async (method, params) => {
    child.stdin.write(`${JSON.stringify({ id: method, method, params })}\n`);
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const { id, result, error } = JSON.parse(line.value);
      if (id === method && error) throw new Error(error.message);
      if (id === method) return result;
    }
    throw new Error('Codex stopped before it answered');
  };
  try {
    await call('initialize', { clientInfo: { name: 'test', version: '1' }, capabilities: { experimentalApi: true } });
    const { config, origins } = await call('config/read', { cwd: world.path(cwd) });
    // With a `cwd` here, Codex would write a trust entry.
    const { sandbox, approvalPolicy } = await call('thread/start', { ephemeral: true });
    return { config, origins, sandbox, approvalPolicy };
  } finally {
    child.stdin.end();
    child.stdout.resume();
    await exited;
  }
}
