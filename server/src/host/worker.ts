import { parentPort } from 'node:worker_threads';
import type { Task } from '../core/host';
import { UsageError } from '../core/language';
import type { Message } from '../core/message';

export interface Order {
  readonly task: string;
  readonly input: unknown;
}

export type Report =
  | { readonly kind: 'started' }
  | { readonly kind: 'update' | 'done'; readonly output: unknown }
  | { readonly kind: 'misused'; readonly problem: Message }
  | { readonly kind: 'failed'; readonly error: unknown };

/** The main loop of a worker thread. It is given one order at a time. */
export function serveTasks(tasks: readonly Task<never, unknown>[]): void {
  const send = (report: Report): void => parentPort?.postMessage(report);
  parentPort?.on('message', async (order: Order) => {
    send({ kind: 'started' });
    try {
      const task = tasks.find(({ name }) => name === order.task);
      if (!task) throw new Error(`No language lists the task ${order.task}`);
      const output = await task.run(order.input as never, (best) => send({ kind: 'update', output: best }));
      send({ kind: 'done', output });
    } catch (error) {
      send(error instanceof UsageError ? { kind: 'misused', problem: error.problem } : { kind: 'failed', error });
    }
  });
}
