import { startAppServer } from './app-server.ts';
import { CURRENT } from './codex.ts';

/**
 * Asks the real Codex what it loaded in a folder: the merged config, its origins, and the resolved sandbox and
 * approval policy. This starts MCP servers, so it is only for fixtures that name none.
 */
export async function askOracle(world, cwd = 'app', codex = CURRENT) {
  const { call, close } = await startAppServer(world, { cwd, codex });
  try {
    const { config, origins } = await call('config/read', { cwd: world.path(cwd) });
    // With a `cwd` here, Codex would write a trust entry.
    return { ...(await call('thread/start', { ephemeral: true })), config, origins };
  } finally {
    await close();
  }
}
