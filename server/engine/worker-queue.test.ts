import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { defaultQuery } from '../contract/query.ts';
import { Cache } from '../library/cache.ts';
import { Decodes } from '../library/decodes.ts';
import { inspect } from '../library/snapshot.ts';
import { tempFolder } from '../testing/programs.ts';
import { WorkerQueue } from './worker-queue.ts';

async function entriesOf(stacks: string) {
  const file = join(tempFolder(), 'x.folded');
  writeFileSync(file, stacks);
  const [snapshot] = await inspect(file, 'x.folded');
  return [await new Decodes(new Cache(tempFolder())).ensure(snapshot)];
}

async function startExport(queue: WorkerQueue, stacks: string, signal?: AbortSignal) {
  const question = { name: 'export' as const, query: defaultQuery, parameters: { format: 'collapsed' } };
  return (await queue.send({ ...question, entries: await entriesOf(stacks) }, signal)) as AsyncIterator<unknown>;
}

test("a paused download whose worker has gone fails, and never gets another's bytes", async () => {
  const queue = new WorkerQueue();
  onTestFinished(() => queue.close());
  const paused = await startExport(queue, 'Main;First 5\n');
  await queue.close();
  const later = await startExport(queue, 'Main;Second 5\n');
  await expect(paused.next()).rejects.toThrow('interrupted');
  expect(Buffer.from((await later.next()).value).toString()).toBe('Main;Second 5\n');
});

test('a download that is cancelled before its first byte is let go', async () => {
  const queue = new WorkerQueue();
  onTestFinished(() => queue.close());
  const controller = new AbortController();
  const download = await startExport(queue, 'Main;Work 5\n', controller.signal);
  controller.abort();
  await expect(download.next()).rejects.toThrow('interrupted');
});

test('a query that the worker already has is cancelled, and the worker answers the next', async () => {
  const entries = await entriesOf('Main;Work 5\n');
  const queue = new WorkerQueue();
  onTestFinished(() => queue.close());
  const question = { name: 'graph' as const, entries, query: defaultQuery, parameters: {} };

  // An idle queue hands a request over at once, and a new worker cannot answer before it has started.
  const controller = new AbortController();
  const cancelled = queue.send({ ...question }, controller.signal);
  const next = queue.send(question);
  controller.abort();
  await expect(cancelled).rejects.toMatchObject({ code: 'cancelled' });
  expect(await next).toMatchObject({ total: 5 });
});
