// Calls a tool twice with the SDK's own client, and prints the tools' names and both results.
import { parseArgs } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

const { values, positionals } = parseArgs({
  options: { token: { type: 'string' } },
  allowPositionals: true,
});
const [params, server, ...args] = positionals;
if (!server) {
  console.error('usage: node call.js [--token TOKEN] PARAMS (URL | COMMAND [ARGUMENT...])');
  process.exit(2);
}

/** @type {Record<string, string>} */
const headers = values.token ? { Authorization: `Bearer ${values.token}` } : {};
const transport = /^https?:/.test(server)
  ? new StreamableHTTPClientTransport(new URL(server), { requestInit: { headers } })
  : new StdioClientTransport({ command: server, args });

const client = new Client({ name: 'call', version: '1' });
await client.connect(transport);
try {
  const { tools } = await client.listTools();
  const first = await client.callTool(JSON.parse(params));
  const retry = await client.callTool(JSON.parse(params));
  console.log(JSON.stringify({ tools: tools.map(({ name }) => name), first, retry }));
} finally {
  await client.close();
}
