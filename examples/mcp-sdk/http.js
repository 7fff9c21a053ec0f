// Streamable HTTP as the SDK serves it by default: a session id, and answers as event streams.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { newServer } from './server.js';

/** @type {Map<string, StreamableHTTPServerTransport>} */
const sessions = new Map();

/** The transport refuses anything but `initialize` until it has a session. */
async function newTransport() {
  /** @type {StreamableHTTPServerTransport} */
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => void sessions.set(id, transport),
    onsessionclosed: (id) => void sessions.delete(id),
  });
  await newServer().connect(transport);
  return transport;
}

createServer(async (request, response) => {
  if (request.headers.origin) return void response.writeHead(403).end(); // no web page may call
  const id = request.headers['mcp-session-id'];
  const transport = id ? sessions.get(String(id)) : await newTransport();
  if (request.url !== '/mcp' || !transport) return void response.writeHead(404).end();
  await transport.handleRequest(request, response);
}).listen(Number(process.env.PORT), '127.0.0.1');
