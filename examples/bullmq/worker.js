// Issues one receipt for each order. Any number of workers may run.
import { Worker } from 'bullmq';
import { connect, QUEUE, receiptsOf } from './store.js';

/** @typedef {import('./store.js').Order} Order */

// BullMQ may run a job twice, even in two workers at once. The inbox holds the orders that are done,
// and one script marks the order and adds its receipt, so nothing can come between the two.
const INBOX = 'inbox';
const ISSUE_ONCE = `
if redis.call('SADD', KEYS[1], ARGV[1]) == 1 then
  redis.call('RPUSH', KEYS[2], ARGV[2])
end`;

// An error fails the attempt, and the queue decides when to try again.
const redis = connect({ maxRetriesPerRequest: 0 });

/** @param {import('bullmq').Job<Order>} job */
async function issueReceipt({ data: { id, customer, text } }) {
  const receipt = JSON.stringify({ order: id, text });
  await redis.eval(ISSUE_ONCE, 2, INBOX, receiptsOf(customer), id, receipt);
}

const worker = new Worker(QUEUE, issueReceipt, {
  connection: connect({ maxRetriesPerRequest: null }), // as BullMQ demands of a worker
  // By default a job fails for good when a second worker dies with it, whatever its `attempts`.
  maxStalledCount: 20,
});
worker.on('error', (error) => console.error(error.message));
worker.on('failed', (job, error) => console.error(`job ${job?.id}: ${error.message}`));

process.once('SIGTERM', () => worker.close().finally(() => process.exit()));
