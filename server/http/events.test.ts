import { zipSync } from 'fflate';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { runCancellable } from '../analysis/support/cancellation.ts';
import { defaultQuery } from '../contract/query.ts';
import type { EventDetail, EventList, EventTypeList } from '../contract/schemas/events.ts';
import { loadDataset } from '../library/stored-dataset.ts';
import { runQuery } from '../queries/run.ts';
import { examples, serve, settle, tempFolder, type Server } from '../testing/programs.ts';
import { rawRequest } from '../testing/raw-request.ts';
import { committedRecording } from '../testing/recordings.ts';

let server: Server;
let visitor: Record<string, string>;
beforeAll(async () => {
  const folder = tempFolder();
  cpSync(join(import.meta.dirname, '../testing/recordings/cases/rethrow.dotflame.nettrace.gz'), join(folder, 'x.gz'));
  const trace = readFileSync(committedRecording('allocations-no-samples'));
  writeFileSync(join(folder, 'y.zip'), zipSync({ 'y.nettrace': trace }, { level: 1 }));
  writeFileSync(join(folder, 'z.folded'), 'Main;Work 5\n');
  server = await serve(folder, ['--share', '--host', '127.0.0.1']);
  const host = 'teammate.test';
  const { headers } = await rawRequest(server.url, `/${new URL(server.shareLink).search}`, { host });
  visitor = { host, cookie: String(headers['set-cookie']).split(';')[0] };
});
afterAll(() => server.stop());

const list = (query: string): Promise<EventList> => server.get(`api/events?snapshot=x.gz&${query}`);
const types = (query = ''): Promise<EventTypeList> => server.get(`api/events/types?snapshot=x.gz&${query}`);
const detail = (event: unknown): Promise<EventDetail> => server.get(`api/events/detail?snapshot=x.gz&event=${event}`);
const entries = () => readdirSync(server.cache).filter((name) => name.startsWith('entry-'));
const thrown = 'eventName=ExceptionThrown';

test('events are listed only on demand, and their counts agree with the profile', async () => {
  const { hasEvents, metrics } = await server.get('api/summary?snapshot=x.gz');
  expect([hasEvents, entries().length]).toEqual([true, 1]);
  expect(loadDataset(join(server.cache, entries()[0])).events).toBeUndefined();

  const { rows, eventCount } = await types();
  expect(entries()).toHaveLength(2);
  expect((await server.get('api/events/status?snapshot=x.gz')).state).toBe('ready');
  const total = (id: string) => metrics.find((metric: { id: string }) => metric.id === id).total;
  expect(rows.find(({ name }) => name === 'ExceptionThrown')?.count).toBe(total('exceptions') + total('rethrows'));
  expect(rows.reduce((sum, { count }) => sum + count, 0)).toBe(eventCount);
  expect((await list('eventProvider=Dotflame-Recorder')).rowCount).toBe(rows[0].providerCount);
});

test('pages follow each other, and thread and range filter as they do elsewhere', async () => {
  const { rows } = await list(`${thrown}&limit=1000`);
  expect((await list(`${thrown}&offset=990&limit=10`)).rows).toEqual(rows.slice(990));
  const [from, to] = [rows[100], rows[900]];
  const filters = `range=${from.timeMs}-${to.timeMs}&thread=${from.thread.id}`;
  const expected = rows.slice(100, 900).filter(({ thread }) => thread.id === from.thread.id);
  expect((await list(`${thrown}&${filters}&limit=1000`)).rows).toEqual(expected);
  expect((await types(filters)).rows.find(({ name }) => name === 'ExceptionThrown')?.count).toBe(expected.length);
  const { rowCount, noticeDetails } = await list('thread=1&eventName=Gone');
  expect([rowCount, noticeDetails.map(({ code }) => code)]).toEqual([0, ['no-thread', 'no-event-type']]);
});

test('the counts of a range or a text equal those of its events, one by one', async () => {
  const { rowCount } = await list('limit=0');
  const [{ timeMs: fromMs }] = (await list('offset=700&limit=1')).rows;
  const [{ timeMs: toMs }] = (await list(`offset=${rowCount - 700}&limit=1`)).rows;
  const all: EventList['rows'] = [];
  while (all.length < rowCount) all.push(...(await list(`offset=${all.length}&limit=1000`)).rows);
  const inRange = all.filter(({ timeMs }) => timeMs >= fromMs && timeMs < toMs);
  const countsOf = async (query: string) =>
    Object.fromEntries((await types(`${query}&limit=1000`)).rows.map((row) => [row.provider + row.name, row.count]));
  const tally = (rows: EventList['rows']) =>
    rows.reduce<Record<string, number>>(
      (counts, { provider, name }) => ({ ...counts, [provider + name]: (counts[provider + name] ?? 0) + 1 }),
      {},
    );
  const isThrow = ({ name }: { name: string }) => name.startsWith('ExceptionThrown');
  expect(await countsOf(`range=${fromMs}-${toMs}`)).toEqual(tally(inRange));
  expect(await countsOf('eventFilter=/ExceptionThrown')).toEqual(tally(all.filter(isThrow)));
  expect(await countsOf(`eventFilter=/ExceptionThrown&range=${fromMs}-${toMs}`)).toEqual(
    tally(inRange.filter(isThrow)),
  );
});

test('text finds payloads in any case, and an event opens on its fields and stack', async () => {
  const found = await list('eventFilter=STOCK service');
  expect(found.rowCount).toBeGreaterThanOrEqual(1000);
  expect(found.rows.filter(({ payload }) => !payload?.includes('stock service'))).toEqual([]);
  expect((await list('regex=1&eventFilter=^ExceptionMessage=.*stock.service')).rowCount).toBe(found.rowCount);
  expect((await list('eventFilter=stock.service')).rowCount).toBe(0);
  expect((await list('regex=1&eventFilter=(')).noticeDetails[0].code).toBe('bad-regex');

  const { fields, stack } = await detail(found.rows[0].number);
  expect(fields).toContainEqual({ name: 'ExceptionMessage', value: expect.stringContaining('stock service') });
  expect(stack.find(({ origin }) => origin === 'user')?.label).toContain('Fetch');
  for (const missing of ['', 0, 1e9, 'x'])
    expect(await detail(missing)).toMatchObject({ error: { code: 'not-found' } });
});

test('a search that skips payloads by their shape finds what one that reads them all does', async () => {
  const { rows } = await list('limit=1000&offset=500');
  const texts = rows.filter((_, index) => index % 40 === 0).map(({ payload = '' }) => payload.split('  ')[0]);
  const parts = texts
    .flatMap((text, index) => [text, text.slice(index % 7, 9 + (index % 11))])
    .filter((part) => part.trim());
  const counts = [];
  for (const text of new Set([...parts, 'FACADE', '0x7', 'ed', 'no such text'])) {
    const escaped = encodeURIComponent(text.trim().replace(/\W/g, '\\$&'));
    const { rowCount } = await list(`eventFilter=${encodeURIComponent(text)}`);
    expect(rowCount, text).toBe((await list(`regex=1&eventFilter=${escaped}`)).rowCount);
    counts.push(rowCount);
  }
  expect(new Set(counts).size).toBeGreaterThan(4);
});

test('a visitor can neither see nor search payloads, even after the owner has', async () => {
  const seen = async (route: string, query: string) =>
    JSON.parse((await rawRequest(server.url, `/api/${route}?snapshot=x.gz&payloads=true&${query}`, visitor)).body);
  for (const query of ['eventFilter=stock+service', 'regex=1&eventFilter=stock.service']) {
    expect((await list(query)).rowCount).toBeGreaterThan(0);
    expect([(await seen('events', query)).rowCount, (await seen('events/types', query)).eventCount]).toEqual([0, 0]);
  }
  const [own] = (await list(thrown)).rows;
  const hidden = { payload: undefined, activity: undefined };
  expect((await seen('events', 'eventFilter=exceptionthrown')).rows[0]).toEqual({ ...own, ...hidden });
  expect(await seen('events/detail', `event=${own.number}`)).toEqual({
    ...(await detail(own.number)),
    ...hidden,
    fields: undefined,
  });
});

test('a search that is cancelled leaves the next one right', async () => {
  const { rowCount } = await list('eventFilter=stock service');
  const [dataset] = entries()
    .map((entry) => loadDataset(join(server.cache, entry)))
    .filter(({ events }) => events);
  const query = { ...defaultQuery, eventFilter: 'stock service' };
  const search = () => runQuery('events', [dataset], query, { offset: 0, limit: 0, payloads: true });
  // The first checkpoints come before the search, and the later ones between its pieces.
  let checkpoints = 0;
  expect(() => runCancellable(() => ++checkpoints === 6, search)).toThrow('cancelled');
  expect(search().rowCount).toBe(rowCount);
});

test('a zipped trace without samples has events, and a profile has none', async () => {
  expect((await server.get('api/events?snapshot=y.zip&eventName=GCAllocationTick')).rows[0].payload).toContain(
    'TypeName=',
  );
  expect((await server.get('api/summary?snapshot=z.folded')).hasEvents).toBe(false);
  expect((await server.get('api/events?snapshot=z.folded')).error.message).toContain('has no events');
});

test("a trace's first events come from its start alone, and are those of the whole list", async () => {
  cpSync(join(examples, 'orders-service.nettrace.gz'), join(server.folder, 'large.nettrace'));
  settle(server.folder);
  const [first, whole]: EventList[] = await Promise.all(
    ['events/first', 'events'].map((route) =>
      server.get(`api/${route}?snapshot=large.nettrace&eventName=RequestStart&limit=3`),
    ),
  );
  const shown = ({ rows }: EventList) => rows.map(({ timeMs, payload }) => [timeMs, payload]);
  expect([first.rows.length, shown(first)]).toEqual([3, shown(whole)]);
  expect(first.rowCount).toBeLessThan(whole.rowCount);
  const further = await server.get('api/events/first?snapshot=large.nettrace&eventName=RequestStart&megabytes=8');
  expect(further.rowCount).toBeGreaterThan(first.rowCount);
  expect((await server.get('api/events/first?snapshot=large.nettrace&megabytes=9')).error.code).toBe('usage');
});
