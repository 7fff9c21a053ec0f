import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { newServer } from './server.js';

await newServer().connect(new StdioServerTransport());
