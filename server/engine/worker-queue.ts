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
    return 'stream' in reply ? this.pullAll(reply.stream) : reply.value;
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
    await this.worker?.terminate();
  }

  private async *pullAll(stream: string): AsyncGenerator {
    try {
      for (;;) {
        const next = (await this.send({ pull: stream })) as IteratorResult<unknown> | undefined;
        if (!next) throw toDotflameError(new Error('the download was interrupted'));
        if (next.done) return;
        yield next.value;
      }
    } finally {
      await this.send({ drop: stream });
    }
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
