import { proxyActivities } from '@temporalio/workflow';

// An attempt that is silent for this long is made again, though it may still be running.
// By default there is no limit to the attempts.
/** @type {typeof import('./activities.js')} */
const { issueReceipt } = proxyActivities({ startToCloseTimeout: '30 seconds' });

/** @param {string} text */
export async function order(text) {
  await issueReceipt(text);
}
