// What the API and the worker share: the Redis at REDIS_URL, the queue's name and its jobs' data.
import { Redis } from 'ioredis';

/** @typedef {{id: string, customer: string, text: string}} Order */

export const QUEUE = 'orders';

/** @param {string} customer */
export const receiptsOf = (customer) => `receipts:${customer}`;

/**
 * @param {{maxRetriesPerRequest: number | null}} options With 0, a command fails as soon as its
 *   connection does. With null, it waits for the next connection and is sent again.
 */
export function connect(options) {
  const { REDIS_URL } = process.env;
  if (!REDIS_URL) throw new Error('REDIS_URL is not set');
  return new Redis(REDIS_URL, options).on('error', (error) => console.error(error.message));
}
