// The service of notes.proto, on @grpc/grpc-js.
import { randomUUID } from 'node:crypto';
import grpc from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { claimRequest, commitNote, listNotes } from './store.js';

const { ABORTED, ALREADY_EXISTS, INVALID_ARGUMENT, UNAVAILABLE } = grpc.status;

class Refusal extends Error {
  /**
   * @param {grpc.status} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @param {{requestId: string, text: string}} request */
async function createNote({ requestId, text }) {
  if (!requestId) throw new Refusal(INVALID_ARGUMENT, 'request_id is required');
  if (!text) throw new Refusal(INVALID_ARGUMENT, 'text is required');

  const { claim, earlier } = await claimRequest(requestId, text);
  if (earlier && earlier.text !== text) {
    throw new Refusal(ALREADY_EXISTS, 'this request_id was used for another note');
  }
  if (earlier?.note) return earlier.note;
  if (earlier) throw new Refusal(ABORTED, 'a call with this request_id is at work');

  const note = { id: randomUUID(), text };
  if (await commitNote(requestId, claim, note)) return note;
  throw new Refusal(UNAVAILABLE, 'the claim was lost; retry with the same request_id');
}

/**
 * Any error but a refusal may have come after the write, so the caller is told to retry.
 * @param {(request: any) => Promise<object>} handle
 * @returns {grpc.handleUnaryCall<any, object>}
 */
const unary = (handle) => async (call, answer) => {
  try {
    answer(null, await handle(call.request));
  } catch (error) {
    answer(error instanceof Refusal ? error : { code: UNAVAILABLE, details: String(error) });
  }
};

const service = loadSync('notes.proto', { defaults: true })['notes.Notes'];
const server = new grpc.Server();
server.addService(/** @type {grpc.ServiceDefinition} */ (service), {
  CreateNote: unary(createNote),
  ListNotes: unary(async () => ({ notes: await listNotes() })),
});
const address = `127.0.0.1:${process.env.PORT}`;
server.bindAsync(address, grpc.ServerCredentials.createInsecure(), (error) => {
  if (error) throw error;
});
