// The server on version 2 of the SDK, speaking revision 2026-07-28 and no older one. Its argument
// is the transport: `stdio`, or `http` to listen on $PORT.
import { createServer } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { add, addTool, find, findTool } from './tools.js';

function newServer() {
  const server = new McpServer({ name: 'notes', version: '1' });
  server.registerTool('add_note', addTool, add);
  server.registerTool('find_notes', findTool, find);
  return server;
}

if (process.argv[2] === 'stdio') {
  serveStdio(newServer, { legacy: 'reject' });
} else {
  const handle = toNodeHandler(createMcpHandler(newServer, { legacy: 'reject' }));
  createServer((request, response) => {
    if (request.headers.origin) return void response.writeHead(403).end(); // no web page may call
    if (request.url !== '/mcp') return void response.writeHead(404).end();
    return handle(request, response);
  }).listen(Number(process.env.PORT), '127.0.0.1');
}
