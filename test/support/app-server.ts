import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { quickStartVariables } from './quick-start.ts';

/** With these, a serving Codex makes no outside connection. */
export function offlineArguments(modelUrl = 'http://127.0.0.1:9') {
  return [
    'features.plugins=false',
    'features.apps=false',
    'analytics.enabled=false',
    'model_provider="offline"',
    `model_providers.offline={name="offline",base_url="${modelUrl}/v1"}`,
  ].flatMap((override) => ['-c', override]);
}

/** Work that Codex does at each start and no test needs: unpacking its own skills, and recording a login shell. */
const QUICK_START = ['-c', 'skills.bundled.enabled=false', '-c', 'features.shell_snapshot=false'];

/** Starts `codex app-server` and speaks its protocol. `answer` replies to the requests that Codex makes. */
export function startAppServer(world, { cwd = 'app', codex = world.release, args = [], env, modelUrl, answer }) {
  const child = spawn(
    ...world.wrap(codex.binary, ['app-server', ...offlineArguments(modelUrl), ...QUICK_START, ...args]),
    {
      cwd: world.path(cwd),
      env: { ...world.env, ...quickStartVariables(codex), ...env },
      stdio: ['pipe', 'pipe', 'ignore'],
    },
  );
  return talkTo(child, answer);
}

/** Speaks the protocol to an app-server that was started with pipes. */
export async function talkTo(child, answer) {
  child.stdin.on('error', () => {});
  const exited = new Promise((done) => child.on('close', done));
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  const until = async (isWanted) => {
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const message = JSON.parse(line.value);
      if (message.method && 'id' in message) send({ id: message.id, result: await answer(message) });
      else if (isWanted(message)) return message;
    }
    throw new Error('Codex stopped before it answered');
  };
  const call = async (method, params) => {
    send({ id: method, method, params });
    const { result, error } = await until(({ id }) => id === method);
    if (error) throw new Error(error.message);
    return result;
  };
  const close = () => {
    child.stdin.end();
    child.stdout.resume();
    return exited;
  };
  await call('initialize', { clientInfo: { name: 'test', version: '1' }, capabilities: { experimentalApi: true } });
  return { call, until, close };
}
