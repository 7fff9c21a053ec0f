// Reproduces, without idemrig, the findings that need more than two curl commands. A relay between
// each server and Redis holds or breaks one command, and the 60 s lease is really waited out.
const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { randomUUID } = require('node:crypto');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const os = require('node:os');
const { setTimeout: sleep } = require('node:timers/promises');
const { createClient } = require('@redis/client');

const PAST_LEASE_MS = 62_000;
const dir = fs.mkdtempSync(`${os.tmpdir()}/confirm-`);

/** @type {import('node:child_process').ChildProcess[]} */
const children = [];

/** @param {net.Server} server */
async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return /** @type {net.AddressInfo} */ (server.address()).port;
}

/**
 * Starts a program on a free port, and waits until that accepts.
 * @param {(port: number) => import('node:child_process').ChildProcess} launch
 */
async function start(launch) {
  const probe = net.createServer();
  const port = await listen(probe);
  await once(probe.close(), 'close');
  children.push(launch(port));
  for (let tries = 0; tries < 600; tries++) {
    const socket = net.connect(port, '127.0.0.1');
    if (await once(socket, 'connect').then(() => socket.destroy(), () => sleep(100))) return port;
  }
  throw new Error(`nothing listens on ${port}`);
}

/** @typedef {{pass: () => void, cut: () => void}} Caught */

/**
 * One instance, behind a relay to Redis in which `intercept` catches the next matching message.
 * @param {string} script @param {number} redis @param {string} [dataDir]
 */
async function instance(script, redis, dataDir = dir) {
  /** @type {{pattern: RegExp, resolve: (caught: Caught) => void} | undefined} */
  let trap;
  const relay = net.createServer((near) => {
    const far = net.connect(redis, '127.0.0.1');
    for (const [from, to] of [[near, far], [far, near]]) {
      from.on('error', () => to.destroy()).on('data', (data) => {
        if (!trap?.pattern.test(data.toString())) return void to.write(data);
        trap.resolve({ pass: () => to.write(data), cut: () => near.destroy() });
        trap = undefined;
      });
    }
  });
  const env = { ...process.env, REDIS_PORT: String(await listen(relay)), DATA_DIR: dataDir };
  const port = await start((port) =>
    spawn('node', [script], { env: { ...env, PORT: String(port) }, cwd: __dirname, stdio: 'ignore' }));
  return {
    /** @param {RegExp} pattern @returns {Promise<Caught>} */
    intercept: (pattern) => new Promise((resolve) => { trap = { pattern, resolve }; }),
    /** @param {string} key @param {string} text */
    async post(key, text) {
      const headers = { 'Content-Type': 'application/json', 'Idempotency-Key': key };
      const request = { method: 'POST', headers, body: JSON.stringify({ text }) };
      const answer = await fetch(`http://127.0.0.1:${port}/notes`, request);
      return { status: answer.status, body: await answer.text() };
    },
  };
}

/** @param {string} text */
const effects = (text) => fs.readFileSync(`${dir}/notes.jsonl`, 'utf8').split(text).length - 1;
const fresh = () => [randomUUID(), randomUUID(), randomUUID()];

/**
 * Holds the first request before its claim while the second completes.
 * @param {string} script @param {number} redis @param {string} key @param {string[]} texts
 */
async function race(script, redis, key, texts) {
  const [one, two] = [await instance(script, redis), await instance(script, redis)];
  const claim = one.intercept(/\bSET\b/);
  const first = one.post(key, texts[0]);
  const held = await claim;
  const second = await two.post(key, texts[1]);
  held.pass();
  return [await first, second];
}

/** @type {Record<string, (redis: number) => Promise<void>>} */
const findings = {
  async 'powertools replay-shapes'(redis) {
    const [key, a, b] = fresh();
    const server = await instance('powertools.js', redis);
    const first = await server.post(key, 'x'.repeat(65536) + a);
    assert.deepEqual(await server.post(key, 'x'.repeat(65536) + b), first);
    assert.equal(effects(b), 0);
  },
  async 'powertools reuse-in-flight'(redis) {
    const [key, a, b] = fresh();
    const [loser, winner] = await race('powertools.js', redis, key, [a, b]);
    assert.deepEqual([loser, effects(a), effects(b)], [winner, 0, 1]);
  },
  async 'powertools failure-release'(redis) {
    const [key, a] = fresh();
    const [one, two] = [await instance('powertools.js', redis), await instance('powertools.js', redis)];
    one.intercept(/COMPLETED/).then((record) => record.cut());
    assert.equal((await one.post(key, a)).status, 500);
    await sleep(PAST_LEASE_MS);
    await two.post(key, a);
    assert.equal(effects(a), 2);
  },
  async 'powertools stale-release'(redis) {
    const [key, a] = fresh();
    const stale = await instance('powertools.js', redis, `${dir}/missing`);
    const successor = await instance('powertools.js', redis);
    const claimed = stale.intercept(/^\+OK/);
    const first = stale.post(key, a);
    const held = await claimed;
    await sleep(PAST_LEASE_MS);
    await successor.post(key, a);
    held.pass();
    assert.equal((await first).status, 500);
    await successor.post(key, a);
    assert.equal(effects(a), 2);
  },
  async 'express-idempotency reuse-in-flight'(redis) {
    const [key, a, b] = fresh();
    await race('express-idempotency.js', redis, key, [a, b]);
    assert.deepEqual([effects(a), effects(b)], [1, 1]);
  },
  async 'express-idempotency expiry-race'(redis) {
    const [key, a] = fresh();
    const server = await instance('express-idempotency.js', redis);
    await server.post(key, a);
    await server.post(key, a); // by its answer the record has been written
    const client = await createClient({ url: `redis://127.0.0.1:${redis}` }).connect();
    assert.equal(await client.expire(key, 0), 1);
    client.destroy();
    await race('express-idempotency.js', redis, key, [a, a]);
    assert.equal(effects(a), 3);
  },
};

async function main() {
  const redis = await start((port) => spawn(
    'redis-server', ['--bind', '127.0.0.1', '--port', String(port), '--dir', dir, '--save', ''],
    { stdio: 'ignore' }));
  await Promise.all(Object.entries(findings).map(async ([name, reproduce]) => {
    await reproduce(redis);
    console.log(`confirmed: ${name}`);
  }));
}

process.on('exit', () => {
  for (const child of children) child.kill('SIGKILL');
  fs.rmSync(dir, { recursive: true, force: true });
});
main().then(() => process.exit(0));
