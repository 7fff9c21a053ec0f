// The server on version 1 of the SDK, which speaks the revisions that have a handshake.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { add, addTool, find, findTool } from './tools.js';

export function newServer() {
  const server = new McpServer({ name: 'notes', version: '1' });
  server.registerTool('add_note', addTool, add);
  server.registerTool('find_notes', findTool, find);
  return server;
}
