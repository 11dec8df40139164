// An MCP server over stdio, with the tools `look` (read-only) and `save`. Its argument picks a way to misbehave.

const { writeFileSync } = require('node:fs');
const { createInterface } = require('node:readline');

const [mode] = process.argv.slice(2);

const RESULTS = {
  initialize: {
    protocolVersion: '2025-06-18',
    capabilities: { tools: {} },
    serverInfo: { name: 'test', version: '1' },
  },
  'tools/list': {
    tools: [
      { name: 'look', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } },
      { name: 'save', inputSchema: { type: 'object' } },
    ],
  },
  'tools/call': { content: [{ type: 'text', text: 'done' }] },
};

function fail(message) {
  console.error(message);
  process.exit(1);
}

if (mode === 'crash') fail(`\x1b[31mCannot open the database\x1b[0m in ${process.cwd()} as ${process.env.LOGIN}`);
if (mode === 'needs' && !process.env.NOTES_TOKEN) fail('Error: NOTES_TOKEN is not set');
if (mode === 'tidy') {
  writeFileSync('pids', `${process.pid}\n`);
  setInterval(() => {}, 1000);
  process.on('SIGTERM', () =>
    setTimeout(() => {
      writeFileSync('stopped', `${Date.now()}`);
      process.exit();
    }, 100),
  );
}
if (mode === 'banner') console.log('Welcome!');

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method } = JSON.parse(line);
  if (mode === 'legacy' && method === 'server/discover') fail('No such method');
  const answer = RESULTS[method] ? { result: RESULTS[method] } : { error: { code: -32601, message: 'No such method' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
});
