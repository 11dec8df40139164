import { REFUSAL_MARK } from '../../model/subjects/access/prove/clues.ts';

/**
 * A session ends a command as soon as Codex's proxy refuses it a host, while `codex sandbox` only answers 403 and
 * logs nothing. So this stands between the two, inside the sandbox, passes every byte on, and does as a session does.
 * Where it may not listen, the command talks to the proxy itself.
 */
const SCRIPT = String.raw`
const net = require('node:net');
const [mark, ends, program, ...args] = process.argv.slice(1);
const PROXY = /^(\w+:\/\/127\.0\.0\.1:)(\d+)$/;
function hostIn(data) {
  if (data[0] === 5 && data.length > 7) return data[3] === 3 ? data.toString('latin1', 5, 5 + data[4]) : data.subarray(4, 8).join('.');
  return /^[A-Z]+ (?:\w+:\/\/)?(?:[^\s\/@]*@)?([^\s\/:]+)\S* HTTP\//.exec(data.toString('latin1', 0, 16384))?.[1];
}
function isRefusal(data) {
  if (data[0] === 5) return data[1] === 2 && data.length > 2;
  return /^HTTP\/\S+ 403[^]*^x-proxy-error: blocked/im.test(data.toString('latin1', 0, 1024));
}
function relay(client, port) {
  const proxy = net.connect({ port, host: '127.0.0.1', allowHalfOpen: true });
  let host;
  client.on('data', (data) => { host = hostIn(data) ?? host; });
  proxy.on('data', (data) => {
    if (!host || !isRefusal(data)) return;
    require('node:fs').writeSync(1, '\n' + mark + host + '\n');
    if (ends === 'true') process.exit(1);
  });
  for (const [from, to] of [[client, proxy], [proxy, client]]) from.on('error', () => to.destroy()).pipe(to);
}
const listen = (port) => new Promise((done) => {
  const server = net.createServer({ allowHalfOpen: true }, (client) => relay(client, port));
  server.on('error', () => done(port)).listen(0, '127.0.0.1', () => done(server.address().port));
});
(async () => {
  const ports = {};
  for (const [name, value] of Object.entries(process.env)) {
    const [, start, port] = (/proxy$/i.test(name) && PROXY.exec(value)) || [];
    if (port) process.env[name] = start + (ports[port] ??= await listen(Number(port)));
  }
  require('node:child_process')
    .spawn('/bin/sh', ['-c', '"$@"', 'sh', program, ...args], { stdio: 'inherit' })
    .on('exit', (code) => process.exit(code ?? 1));
})();`;

/** The words that run `words` behind the relay. */
export function behindRelay(words: readonly string[], endsOnRefusal: boolean): string[] {
  return [process.execPath, '-e', SCRIPT, '--', REFUSAL_MARK, String(endsOnRefusal), ...words];
}
