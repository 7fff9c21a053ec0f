// Runs the workflow and its activity for the Temporal at TEMPORAL_ADDRESS. Any number may run.
import { NativeConnection, Worker } from '@temporalio/worker';
import * as activities from './activities.js';

const worker = await Worker.create({
  connection: await NativeConnection.connect({ address: process.env.TEMPORAL_ADDRESS }),
  taskQueue: 'orders',
  workflowBundle: { codePath: 'build/workflows.js' },
  activities,
});
await worker.run();
