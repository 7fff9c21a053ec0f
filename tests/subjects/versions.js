// Notes on Node's own HTTP/1.1, HTTP/2 and TLS. $SERVES picks one of `servers`, and $HOST the
// address. A note is a file named after its key, so one link claims, writes and records.
// $FAULT may be `two-files`, for a key that is recorded after its note, or `last-byte`, to ignore
// the key of a request whose last byte arrives alone.
'use strict';
const { createHash, randomUUID } = require('node:crypto');
const fs = require('node:fs');
const http = require('node:http');
const http2 = require('node:http2');
const https = require('node:https');

const { DIR, FAULT, HOST = '127.0.0.1', PORT, SERVES, CERTIFICATE, CIPHERS } = process.env;

const read = (name) => JSON.parse(fs.readFileSync(`${DIR}/${name}`, 'utf8'));

function publish(name, note) {
  const draft = `${DIR}/draft-${randomUUID()}`;
  fs.writeFileSync(draft, JSON.stringify(note));
  try {
    fs.linkSync(draft, `${DIR}/${name}`);
  } catch (error) {
    if (error.code !== 'EEXIST') throw error;
  }
}

// Frames of the connection's own, in the middle of the request's work.
function chatter(session) {
  if (!session || session.destroyed) return undefined;
  session.setLocalWindowSize(1 << 20);
  return new Promise((resolve) => session.ping(resolve));
}

async function add(request, chunks) {
  const { text } = JSON.parse(Buffer.concat(chunks));
  const ignoresKey = FAULT === 'last-byte' && chunks.at(-1).length === 1;
  const key = ignoresKey ? randomUUID() : request.headers['idempotency-key'];
  if (!key || !text) return [400, { error: 'a key and a text are required' }];
  const isApart = FAULT === 'two-files';
  const name = `${isApart ? 'key' : 'note'}-${createHash('sha256').update(key).digest('hex')}`;
  const note = { id: randomUUID(), text };
  if (isApart && !fs.existsSync(`${DIR}/${name}`)) publish(`note-${note.id}`, note);
  await chatter(request.stream?.session);
  publish(name, note);
  return read(name).text === text ? [201, read(name)] : [422, { error: 'key reused' }];
}

async function answer(request) {
  const chunks = [];
  for await (const chunk of request) chunks.push(chunk);
  if (request.method === 'POST') return add(request, chunks);
  const names = fs.readdirSync(DIR).filter((name) => name.startsWith('note-'));
  return [200, { version: request.httpVersion, notes: names.map(read) }];
}

async function serve(request, response) {
  const [status, body] = await answer(request).catch((error) => [500, { error: error.message }]);
  response.writeHead(status, { 'Content-Type': 'application/json' }).end(JSON.stringify(body));
}

function tls(more) {
  const pem = fs.readFileSync(CERTIFICATE);
  const maxVersion = CIPHERS && !CIPHERS.startsWith('TLS_') ? 'TLSv1.2' : 'TLSv1.3';
  return { key: pem, cert: pem, ciphers: CIPHERS, maxVersion, ...more };
}

const servers = {
  http: () => http.createServer(serve),
  https: () => https.createServer(tls(), serve),
  h2: () => http2.createSecureServer(tls(), serve),
  both: () => http2.createSecureServer(tls({ allowHTTP1: true }), serve),
  h2c: () => http2.createServer(serve),
};

servers[SERVES]().listen(Number(PORT), HOST);
