// @aws-lambda-powertools/idempotency on its cache (Redis) layer, with no AWS SDK.
// Needs REDIS_PORT. VALIDATE=1 turns payload validation on.
// The library knows nothing of HTTP: the key's scope and the 409/422 statuses are chosen here.
process.env.AWS_EC2_METADATA_DISABLED = 'true';
const express = require('express');
const { createClient } = require('@redis/client');
const { makeIdempotent, IdempotencyConfig } = require('@aws-lambda-powertools/idempotency');
const { CachePersistenceLayer } = require('@aws-lambda-powertools/idempotency/cache');
const { create, list } = require('./rows');

const RETENTION_S = 86400;
const LEASE_S = 60;
/** @type {Record<string, number>} */
const STATUS = { IdempotencyAlreadyInProgressError: 409, IdempotencyValidationError: 422 };
const { PORT, REDIS_PORT } = process.env;

async function main() {
  if (!REDIS_PORT) throw new Error('REDIS_PORT is required: this library has no in-memory store');
  const client = await createClient({ url: `redis://127.0.0.1:${REDIS_PORT}` }).on('error', console.error).connect();
  const config = new IdempotencyConfig({
    eventKeyJmesPath: '[tenant, kind, key]',
    ...(process.env.VALIDATE && { payloadValidationJmesPath: 'body' }),
    expiresAfterSeconds: RETENTION_S,
  });
  config.registerLambdaContext({ getRemainingTimeInMillis: () => LEASE_S * 1000 }); // the library's only lease setting
  /** @param {{kind: string, body: {text?: unknown}}} event */
  const handle = (event) => create(event.kind, event.body.text);
  const handleOnce = makeIdempotent(handle, {
    persistenceStore: new CachePersistenceLayer({ client }),
    config,
    keyPrefix: 'notes',
  });
  const app = express().use(express.json());
  app.get('/health', (req, res) => res.json({ ok: true }));
  for (const kind of ['notes', 'drafts']) {
    app.get(`/${kind}`, async (req, res) => res.json(await list(kind)));
    app.post(`/${kind}`, async (req, res) => {
      const event = {
        tenant: req.get('Authorization') ?? '',
        kind,
        key: req.get('Idempotency-Key'),
        body: req.body ?? {},
      };
      try {
        const out = await (event.key ? handleOnce : handle)(event);
        res.status(out.status).set(out.headers).json(out.body);
      } catch (err) {
        if (!(err instanceof Error) || !STATUS[err.name]) throw err;
        res.status(STATUS[err.name]).json({ error: err.name });
      }
    });
  }
  app.listen(Number(PORT), '127.0.0.1', (err) => { if (err) throw err; });
}
main();
