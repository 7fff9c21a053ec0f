// The application that both servers guard: rows appended to one file per kind.
const fs = require('node:fs/promises');
const { randomUUID } = require('node:crypto');

/** @param {string} kind */
const file = (kind) => `${process.env.DATA_DIR}/${kind}.jsonl`;

/**
 * @param {string} kind
 * @returns {Promise<{text: string, ref: string}[]>}
 */
async function rows(kind) {
  const raw = await fs.readFile(file(kind), 'utf8').catch((e) => {
    if (e.code === 'ENOENT') return '';
    throw e;
  });
  return raw.split('\n').slice(0, -1).map((line) => JSON.parse(line));
}

/** @param {string} kind */
async function list(kind) {
  return (await rows(kind)).map(({ text }, i) => ({ id: i + 1, text }));
}

/**
 * Appends a row. Its id is its line number, so it is unique across processes.
 * @param {string} kind
 * @param {unknown} text
 * @returns {Promise<{status: number, headers: Record<string, string>, body: object}>}
 */
async function create(kind, text) {
  if (typeof text !== 'string' || text === '') {
    return { status: 400, headers: {}, body: { error: 'text is required' } };
  }
  const ref = randomUUID();
  await fs.appendFile(file(kind), JSON.stringify({ text, ref }) + '\n');
  const id = (await rows(kind)).findIndex((row) => row.ref === ref) + 1;
  return { status: 201, headers: { Location: `/${kind}/${id}` }, body: { id, text } };
}

module.exports = { create, list };
