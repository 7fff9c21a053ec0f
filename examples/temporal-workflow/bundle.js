// Bundles the workflow at build time, which spares each start of the worker a run of webpack.
import fs from 'node:fs/promises';
import { bundleWorkflowCode } from '@temporalio/worker';

const { code } = await bundleWorkflowCode({ workflowsPath: await fs.realpath('workflows.js') });
await fs.mkdir('build', { recursive: true });
await fs.writeFile('build/workflows.js', code);
