import { Worker } from 'node:worker_threads';
import { DotflameError, toDotflameError } from '../contract/errors.ts';
import { installed } from '../platform/installation.ts';
import type { WorkerReply, WorkerRequest, WorkerSetup } from './messages.ts';

interface QueuedRequest {
  request: WorkerRequest;
  signal?: AbortSignal;
  resolve: (reply: WorkerReply) => void;
}

/** One worker thread and its queue. The main thread holds the queue, so that a cancelled request is never started. */
export class WorkerQueue {
  private worker?: Worker;
  private readonly cancelFlag = new Int32Array(new SharedArrayBuffer(4));
  private running?: QueuedRequest;
  private readonly queue: QueuedRequest[] = [];

  async send(request: WorkerRequest, signal?: AbortSignal): Promise<unknown> {
    const cancel = (): void => {
      if (this.running?.request === request) Atomics.store(this.cancelFlag, 0, 1);
    };
    signal?.addEventListener('abort', cancel);
    const reply = await new Promise<WorkerReply>((resolve) => {
      this.queue.push({ request, signal, resolve });
      this.runNext();
    });
    signal?.removeEventListener('abort', cancel);
    if ('error' in reply) throw new DotflameError(reply.error.code, reply.error.message);
    return 'stream' in reply ? this.openStream(reply.stream, signal) : reply.value;
  }

  /** Returns the worker, and starts one if there is none yet or the last one has died. */
  start(): Worker {
    return (this.worker ??= new Worker(installed.queryWorker, {
      workerData: { cancelFlag: this.cancelFlag } satisfies WorkerSetup,
    })
      .on('message', (reply: WorkerReply) => this.finish(reply))
      .on('error', (error) => {
        this.worker = undefined;
        this.finish({ error: toDotflameError(error) });
      }));
  }

  async close(): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    await worker?.terminate();
  }

  /** Not a generator, whose clean-up would not run if nobody ever asked for its first chunk. */
  private openStream(stream: string, signal?: AbortSignal): AsyncIterableIterator<unknown> {
    const drop = (): void => {
      signal?.removeEventListener('abort', drop);
      // A worker that has gone took its streams along.
      if (this.worker) this.send({ drop: stream }).catch(() => {});
    };
    if (signal?.aborted) drop();
    else signal?.addEventListener('abort', drop);
    const chunks: AsyncIterableIterator<unknown> = {
      [Symbol.asyncIterator]: () => chunks,
      next: async () => {
        const next = (await this.send({ pull: stream })) as IteratorResult<unknown> | undefined;
        if (!next) throw toDotflameError(new Error('the download was interrupted'));
        return next;
      },
      return: async () => (drop(), { done: true, value: undefined }),
    };
    return chunks;
  }

  private finish(reply: WorkerReply): void {
    this.running?.resolve(reply);
    this.running = undefined;
    this.runNext();
  }

  private runNext(): void {
    while (!this.running && this.queue.length) {
      const next = this.queue.shift() as QueuedRequest;
      if (next.signal?.aborted) {
        next.resolve({ error: { code: 'cancelled', message: 'The request was cancelled.' } });
      } else {
        this.running = next;
        Atomics.store(this.cancelFlag, 0, 0);
        this.start().postMessage(next.request);
      }
    }
  }
}
