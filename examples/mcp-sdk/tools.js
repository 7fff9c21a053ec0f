import { randomUUID } from 'node:crypto';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';
import { addNote, listNotes } from './notes.js';

/**
 * @param {Record<string, unknown>} value
 * @returns {import('@modelcontextprotocol/sdk/types.js').CallToolResult}
 */
const result = (value) => ({
  content: [{ type: 'text', text: JSON.stringify(value) }],
  structuredContent: value,
  isError: 'error' in value,
});

/** @param {{text: string, op_key?: string}} call */
function add({ text, op_key: key = randomUUID() }) {
  try {
    const note = addNote(text, key);
    return result(note.text === text ? { id: note.id } : { error: 'key_reused' });
  } catch (error) {
    // The SDK would turn this into a plain `isError`, which reads as "nothing happened".
    console.error(error);
    return result({ error: 'retry_with_same_key' });
  }
}

export function newServer() {
  const server = new McpServer({ name: 'notes', version: '1' });
  server.registerTool(
    'add_note',
    {
      description: 'Adds a note. A retry with the same op_key does not add it again.',
      inputSchema: { text: z.string().min(1), op_key: z.string().min(1).max(255).optional() },
    },
    add,
  );
  server.registerTool(
    'find_notes',
    { description: 'Lists the notes that contain a text.', inputSchema: { text: z.string() } },
    ({ text }) => result({ notes: listNotes().filter((note) => note.text.includes(text)) }),
  );
  return server;
}
