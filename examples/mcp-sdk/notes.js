// A note is a file named after its key. Creating it claims the key, applies the write and records
// the answer in one step, so there is no moment at which a crash can leave half of that done.
import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';

/** @typedef {{id: string, text: string}} Note */

const folder = `${process.env.DATA_DIR}/notes`;
const drafts = `${process.env.DATA_DIR}/drafts`;
fs.mkdirSync(folder, { recursive: true });
fs.mkdirSync(drafts, { recursive: true });

/**
 * @param {string} name
 * @returns {Note}
 */
const read = (name) => JSON.parse(fs.readFileSync(`${folder}/${name}`, 'utf8'));

export const listNotes = () => fs.readdirSync(folder).map(read);

/**
 * Returns the note that the key names: the new one, or the one that got there first.
 * @param {string} text
 * @param {string} key
 */
export function addNote(text, key) {
  const id = randomUUID();
  const name = createHash('sha256').update(key).digest('hex');
  const draft = `${drafts}/${id}`;
  try {
    fs.writeFileSync(draft, JSON.stringify({ id, text }), { flag: 'wx' });
    fs.linkSync(draft, `${folder}/${name}`); // unlike a rename, this fails if the name is taken
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'EEXIST') throw error;
  } finally {
    fs.rmSync(draft, { force: true });
  }
  return read(name);
}
