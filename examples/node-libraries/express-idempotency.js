// express-idempotency, wired as its README says (isHit, reportError). Redis if REDIS_PORT is set, else memory.
// The library has no lease and no tenant setting; only the Redis adapter has a retention setting.
const express = require('express');
const { idempotency, getSharedIdempotencyService } = require('express-idempotency');
const RedisAdapter = require('express-idempotency-redis-adapter').default;
const { create, list } = require('./rows');

const RETENTION_S = 86400;
const { PORT, REDIS_PORT } = process.env;

async function main() {
  let dataAdapter;
  if (REDIS_PORT) {
    dataAdapter = new RedisAdapter({ ttl: RETENTION_S, connectionConfig: { url: `redis://127.0.0.1:${REDIS_PORT}` } });
    await dataAdapter.connect();
  }
  const guard = idempotency({ dataAdapter });
  const service = getSharedIdempotencyService();
  const app = express().use(express.json());
  app.get('/health', (req, res) => res.json({ ok: true }));
  for (const kind of ['notes', 'drafts']) {
    app.get(`/${kind}`, async (req, res) => res.json(await list(kind)));
    app.post(`/${kind}`, guard, async (req, res) => {
      if (service.isHit(req)) return;
      try {
        const out = await create(kind, req.body?.text);
        res.status(out.status).set(out.headers).json(out.body);
      } catch (err) {
        if (req.get('Idempotency-Key')) await service.reportError(req);
        throw err;
      }
    });
  }
  app.listen(Number(PORT), '127.0.0.1', (err) => { if (err) throw err; });
}
main();
