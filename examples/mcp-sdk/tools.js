// The two tools, which both generations of the SDK register in the same form.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { addNote, listNotes } from './notes.js';

/** @param {Record<string, unknown>} value */
const result = (value) => ({
  content: [{ type: /** @type {const} */ ('text'), text: JSON.stringify(value) }],
  structuredContent: value,
  isError: 'error' in value,
});

/** @param {{text: string, op_key?: string}} call */
export function add({ text, op_key: key = randomUUID() }) {
  try {
    const note = addNote(text, key);
    return result(note.text === text ? { id: note.id } : { error: 'key_reused' });
  } catch (error) {
    // The SDK would turn this into a plain `isError`, which reads as "nothing happened".
    console.error(error);
    return result({ error: 'retry_with_same_key' });
  }
}

/** @param {{text: string}} call */
export const find = ({ text }) =>
  result({ notes: listNotes().filter((note) => note.text.includes(text)) });

export const addTool = {
  description: 'Adds a note. A retry with the same op_key does not add it again.',
  inputSchema: z.object({
    text: z.string().min(1),
    // Under 2026-07-28 a client repeats this in a header, by which a proxy can route retries.
    op_key: z.string().min(1).max(255).meta({ 'x-mcp-header': 'Op-Key' }).optional(),
  }),
};

export const findTool = {
  description: 'Lists the notes that contain a text.',
  inputSchema: z.object({ text: z.string() }),
};
