import { randomUUID } from 'node:crypto';
import { parentPort, workerData } from 'node:worker_threads';
import { runCancellable } from '../analysis/support/cancellation.ts';
import { toDotflameError } from '../contract/errors.ts';
import type { Chunks } from '../export/chunks.ts';
import { loadDataset } from '../library/stored-dataset.ts';
import { definitionOf, runQuery } from '../queries/run.ts';
import type { WorkerReply, WorkerRequest, WorkerSetup } from './messages.ts';
import { openDatasets } from './open-datasets.ts';

const openDataset = openDatasets(loadDataset);

const { cancelFlag } = workerData as WorkerSetup;
const isCancelled = (): boolean => Atomics.load(cancelFlag, 0) === 1;

// The ids are unique across workers, so that a download cannot continue from a replacement worker's stream.
const streams = new Map<string, Iterator<unknown> | AsyncIterator<unknown>>();

async function answer(request: WorkerRequest): Promise<WorkerReply> {
  if ('pull' in request) {
    const chunks = streams.get(request.pull);
    // Taken out meanwhile, so that one which ends or throws is not kept.
    streams.delete(request.pull);
    const next = await chunks?.next();
    if (chunks && !next?.done) streams.set(request.pull, chunks);
    return { value: next };
  }
  if ('drop' in request) {
    await streams.get(request.drop)?.return?.();
    return { value: streams.delete(request.drop) };
  }
  const { name, entries, query, parameters, asJson } = request;
  const value = runCancellable(isCancelled, () => runQuery(name, entries.map(openDataset), query, parameters));
  if (asJson) return { value: new TextEncoder().encode(JSON.stringify(value)) };
  if (typeof definitionOf(name).route?.result !== 'function') return { value };
  const [stream, chunks] = [randomUUID(), value as Chunks];
  streams.set(stream, Symbol.asyncIterator in chunks ? chunks[Symbol.asyncIterator]() : chunks[Symbol.iterator]());
  return { stream };
}

parentPort?.on('message', async (request: WorkerRequest) => {
  const reply = await answer(request).catch((error) => ({ error: toDotflameError(error).toJSON() }));
  const isJson = 'asJson' in request && request.asJson && 'value' in reply;
  parentPort?.postMessage(reply, isJson ? [(reply.value as Uint8Array<ArrayBuffer>).buffer] : []);
});
