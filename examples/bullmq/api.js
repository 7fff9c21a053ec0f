// Takes orders on PORT and queues a job for each. The job is also the record of its key.
import { createHash, randomUUID } from 'node:crypto';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { Queue } from 'bullmq';
import { connect, QUEUE, receiptsOf } from './store.js';

/** @typedef {[status: number, body: unknown]} Answer */

const KEY = /^[!-~]{1,255}$/;
const RETENTION_SECONDS = 24 * 60 * 60;

// A caller is told at once that Redis is away, and retries under its key.
const redis = connect({ maxRetriesPerRequest: 0 });

/** @type {Queue<import('./store.js').Order>} */
const queue = new Queue(QUEUE, {
  connection: redis,
  defaultJobOptions: {
    // By default a job is tried once. These waits add up to six days.
    attempts: 20,
    backoff: { type: 'exponential', delay: 1000 },
    // A key is known for as long as its job is kept.
    removeOnComplete: { age: RETENTION_SECONDS },
  },
});
queue.on('error', (error) => console.error(error.message));

/**
 * @param {string} customer
 * @param {http.IncomingMessage} request
 * @returns {Promise<Answer>}
 */
async function placeOrder(customer, request) {
  const key = request.headers['idempotency-key'];
  if (typeof key !== 'string' || !KEY.test(key)) return [400, { error: 'bad Idempotency-Key' }];
  const body = /** @type {{text?: unknown} | null} */ (await json(request).catch(() => null));
  const text = body?.text;
  if (typeof text !== 'string' || !text) return [400, { error: 'text is required' }];

  // BullMQ ignores a job whose id it has, and does not say so. The stored job tells which came first.
  const jobId = createHash('sha256').update(JSON.stringify([customer, key])).digest('hex');
  await queue.add('order', { id: randomUUID(), customer, text }, { jobId });
  const first = await queue.getJob(jobId);
  if (!first) return [503, { error: 'the key has just expired; try again' }];
  if (first.data.text !== text) return [422, { error: 'this key was used for another order' }];
  return [202, { id: first.data.id }];
}

/**
 * @param {http.IncomingMessage} request
 * @returns {Promise<Answer>}
 */
async function route(request) {
  const line = `${request.method} ${request.url}`;
  if (line === 'GET /health') {
    // One script reads all three counts, so a job that moves between them is not missed.
    return [200, { unfinished: await queue.getJobCountByTypes('waiting', 'delayed', 'active') }];
  }
  // The token stands for the customer. A real API would look it up.
  const customer = request.headers.authorization?.match(/^Bearer (\w+)$/)?.[1];
  if (!customer) return [401, { error: 'a bearer token is required' }];
  if (line === 'POST /orders') return placeOrder(customer, request);
  if (line === 'GET /receipts') {
    const receipts = await redis.lrange(receiptsOf(customer), 0, -1);
    return [200, receipts.map((receipt) => JSON.parse(receipt))];
  }
  return [404, { error: 'no such route' }];
}

const server = http.createServer(async (request, response) => {
  const [status, body] = await route(request).catch((error) => {
    console.error(error);
    return /** @type {Answer} */ ([503, { error: 'try again under the same key' }]);
  });
  response.statusCode = status;
  response.setHeader('Content-Type', 'application/json').end(JSON.stringify(body));
});

await queue.waitUntilReady();
server.listen(Number(process.env.PORT), '127.0.0.1');
