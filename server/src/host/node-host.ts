import { setImmediate } from 'node:timers/promises';
import type { Host } from '../core/host';
import { readUri } from './files';
import type { WorkerPool } from './pool';

export function nodeHost(pool: WorkerPool, readFile = readUri): Host {
  return {
    readFile,
    compute: (task, input, options) => pool.compute(task, input, options),
    async pause(signal) {
      await setImmediate();
      signal.throwIfAborted();
    },
  };
}
