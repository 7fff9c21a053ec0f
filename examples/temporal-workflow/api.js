// Takes orders on PORT and starts a workflow for each. The key is the workflow's id.
import { createHash } from 'node:crypto';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import {
  Client,
  Connection,
  WorkflowExecutionAlreadyStartedError,
  WorkflowNotFoundError,
} from '@temporalio/client';

/** @typedef {[status: number, body: unknown]} Answer */

const KEY = /^[!-~]{1,255}$/;

const connection = await Connection.connect({ address: process.env.TEMPORAL_ADDRESS });
const client = new Client({ connection });

/**
 * @param {string} key
 * @param {string} text
 * @returns {Promise<Answer>}
 */
async function placeOrder(key, text) {
  const fingerprint = createHash('sha256').update(text).digest('hex');
  try {
    const started = await client.workflow.start('order', {
      taskQueue: 'orders',
      workflowId: key,
      // By default an id is free again as soon as its workflow has ended.
      workflowIdReusePolicy: 'REJECT_DUPLICATE',
      args: [text],
      memo: { fingerprint },
    });
    return [202, { id: started.firstExecutionRunId }];
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  }
  const first = await client.workflow.getHandle(key).describe();
  if (first.memo?.fingerprint !== fingerprint) {
    return [422, { error: 'this key was used for another order' }];
  }
  return [202, { id: first.runId }];
}

/**
 * @param {http.IncomingMessage} request
 * @returns {Promise<Answer>}
 */
async function route(request) {
  const line = `${request.method} ${request.url}`;
  if (line !== 'POST /orders') return [404, { error: 'no such route' }];
  const key = request.headers['idempotency-key'];
  if (typeof key !== 'string' || !KEY.test(key)) return [400, { error: 'bad Idempotency-Key' }];
  const body = /** @type {{text?: unknown} | null} */ (await json(request).catch(() => null));
  const text = body?.text;
  if (typeof text !== 'string' || !text) return [400, { error: 'text is required' }];
  try {
    return await placeOrder(key, text);
  } catch (error) {
    if (!(error instanceof WorkflowNotFoundError)) throw error;
    // The key's workflow was deleted for its age just after it refused our start. The key is free.
    return placeOrder(key, text);
  }
}

const server = http.createServer(async (request, response) => {
  const [status, body] = await route(request).catch((error) => {
    console.error(error);
    return /** @type {Answer} */ ([503, { error: 'try again under the same key' }]);
  });
  response.statusCode = status;
  response.setHeader('Content-Type', 'application/json').end(JSON.stringify(body));
});
server.listen(Number(process.env.PORT), '127.0.0.1');
