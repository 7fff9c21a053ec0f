// Creates a customer for each description, through one Stripe client that can reach only loopback.
// usage: node customers.js --port PORT [--key KEY] DESCRIPTION...
import { parseArgs } from 'node:util';
import Stripe from 'stripe';

const { values, positionals } = parseArgs({
  options: { port: { type: 'string' }, key: { type: 'string' } },
  allowPositionals: true,
});
if (!values.port) {
  throw new Error('--port is required');
}

// A host of our own stands in for all of Stripe's. Retries and time-outs keep their defaults.
const stripe = new Stripe('not-a-real-key', {
  protocol: 'http',
  host: '127.0.0.1',
  port: values.port,
  telemetry: false,
});

for (const [index, description] of positionals.entries()) {
  const options = index === 0 && values.key ? { idempotencyKey: values.key } : {};
  try {
    const customer = await stripe.customers.create({ description }, options);
    console.log(customer.id);
  } catch (error) {
    console.error(String(error));
    process.exitCode = 1;
  }
}
