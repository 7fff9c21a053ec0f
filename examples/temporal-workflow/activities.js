import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import { activityInfo } from '@temporalio/activity';

const receipts = `${process.env.DATA_DIR}/receipts`;
const drafts = `${process.env.DATA_DIR}/drafts`;

/**
 * Makes the names in a folder outlast a power cut.
 * @param {string} path
 */
async function syncFolder(path) {
  const folder = await fs.open(path);
  await folder.sync().finally(() => folder.close());
}

/**
 * Writes one receipt, however many attempts are made and even if they overlap. Every attempt gives
 * it the same name, and a link either creates that name with the whole text or finds it taken.
 * @param {string} text
 */
export async function issueReceipt(text) {
  const { workflowExecution, activityId } = activityInfo();
  const name = `${workflowExecution?.runId}-${activityId}`;
  const draft = `${drafts}/${randomUUID()}`;
  try {
    await fs.writeFile(draft, `${JSON.stringify({ text })}\n`, { flush: true });
    await fs.link(draft, `${receipts}/${name}`);
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'EEXIST') throw error;
  } finally {
    await fs.rm(draft, { force: true });
  }
  // Even if the name was taken, since the attempt that took it may have died before this line.
  await syncFolder(receipts);
}
