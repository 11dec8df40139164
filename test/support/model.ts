import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const event = (type, fields) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;

const DONE = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] };

function callFor({ cmd, escalate, prefix, tool }, id) {
  if (tool) return { type: 'function_call', ...tool, call_id: id, arguments: '{}' };
  const asking = escalate && { sandbox_permissions: 'require_escalated', justification: 'test', prefix_rule: prefix };
  const parameters = { cmd, login: false, yield_time_ms: 30_000, ...asking };
  return { type: 'function_call', name: 'exec_command', call_id: id, arguments: JSON.stringify(parameters) };
}

/**
 * A model on loopback that asks for one command a turn, and then ends the turn. Any other request gets "reached",
 * so that the same server can stand for the network.
 */
export async function serveModel() {
  const requests = [];
  let pending;
  const server = createServer(async (request, response) => {
    if (!request.url.endsWith('/responses')) return response.end('reached');
    requests.push(await json(request));
    const item = pending ?? DONE;
    pending = undefined;
    const answer = { response: { id: `response-${requests.length}` } };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(
      event('response.created', answer) +
        event('response.output_item.done', { item }) +
        event('response.completed', answer),
    );
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    /** Returns a way to read the command's output, once the turn is over. */
    willRun(command) {
      const id = `call-${requests.length}`;
      pending = callFor(command, id);
      return () => requests.at(-1)?.input.find((item) => item.call_id === id && 'output' in item)?.output;
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
