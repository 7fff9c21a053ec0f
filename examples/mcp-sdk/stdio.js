import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { newServer } from './tools.js';

await newServer().connect(new StdioServerTransport());
