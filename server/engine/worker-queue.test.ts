import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { defaultQuery } from '../contract/query.ts';
import { Cache } from '../library/cache.ts';
import { Decodes } from '../library/decodes.ts';
import { inspect } from '../library/snapshot.ts';
import { tempFolder } from '../testing/programs.ts';
import { WorkerQueue } from './worker-queue.ts';

test('a query that the worker already has is cancelled, and the worker answers the next', async () => {
  const file = join(tempFolder(), 'x.folded');
  writeFileSync(file, 'Main;Work 5\n');
  const [snapshot] = await inspect(file, 'x.folded');
  const entries = [await new Decodes(new Cache(tempFolder())).ensure(snapshot)];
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
