// Notes and request ids in Redis. An id holds a claim while its call is at work, and then the note
// that the call made. Each change is one command or one script, so it happens whole or not at all.
import { randomUUID } from 'node:crypto';
import { Redis } from 'ioredis';

/** @typedef {{id: string, text: string}} Note */
/** @typedef {{text: string, token?: string, note?: Note}} Entry */

const LEASE_SECONDS = 30;
const RETENTION_SECONDS = 24 * 60 * 60;

const COMMIT = `
  if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
  redis.call('RPUSH', KEYS[2], ARGV[2])
  redis.call('SET', KEYS[1], ARGV[3], 'EX', ARGV[4])
  return 1`;

const redis = new Redis(String(process.env.REDIS_URL));
redis.on('error', (error) => console.error(error.message));

/**
 * Claims the id, unless it has an entry already. The token makes the claim unlike any other.
 * @param {string} requestId
 * @param {string} text
 * @returns {Promise<{claim: string, earlier: Entry | null}>}
 */
export async function claimRequest(requestId, text) {
  const key = `request:${requestId}`;
  const claim = JSON.stringify({ text, token: randomUUID() });
  const found = await redis.set(key, claim, 'EX', LEASE_SECONDS, 'NX', 'GET');
  // After a lost reply the client sends the command again, and so may find our own claim.
  return { claim, earlier: found && found !== claim ? JSON.parse(found) : null };
}

/**
 * Adds the note and records it under the id. False if the id no longer holds this claim.
 * @param {string} requestId
 * @param {string} claim
 * @param {Note} note
 */
export async function commitNote(requestId, claim, note) {
  const key = `request:${requestId}`;
  const record = JSON.stringify({ text: note.text, note });
  const committed = await redis.eval(
    COMMIT, 2, key, 'notes', claim, JSON.stringify(note), record, RETENTION_SECONDS);
  return committed === 1;
}

/** @returns {Promise<Note[]>} */
export async function listNotes() {
  return (await redis.lrange('notes', 0, -1)).map((note) => JSON.parse(note));
}
