import type { Page } from '@playwright/test';
import { basename } from 'node:path';
import { formatCount, formatMs } from '../../server/contract/format.ts';
import { keyOfCohort } from '../../server/contract/request-keys.ts';
import type { Requests, RouteDetails } from '../../server/contract/schemas/requests.ts';
import { tempFolder, type Server } from '../../server/testing/programs.ts';
import {
  clickToPaint,
  drawnFrame,
  drillDowns,
  medianClickToPaint,
  painted,
  settled,
  withPage,
  withServer,
} from './browser.ts';
import { folderOf, requestsOf, sizeOf } from './inputs.ts';
import { coldTop, describeCost, median, medianCosts, report, times, type Cost } from './measure.ts';

type Asked = Record<string, string>;

/** Each index gives another address, so that none is answered from memory. */
type View = (index: number) => Asked;

const addressCount = 8;

/** They ask about the busiest routes, and about ranges that hold nearly all of the recording. */
async function viewsOf({ get }: Server, snapshot: string): Promise<Record<string, View>> {
  const ask = (route: string, asked: Asked = {}) => get(`api/${route}?${new URLSearchParams({ snapshot, ...asked })}`);
  const { durationMs } = await ask('timeline');
  const { routes: all }: Requests = await ask('requests', { routeSort: '-count' });
  const routes = all.filter(({ callCount }) => callCount > 0).map(({ name }) => name);
  const { requests }: RouteDetails = await ask('requests/route', { request: routes[0] });

  const range: View = (index) => ({ range: `${index}-${Math.floor(durationMs)}` });
  const ofRoute: View = (index) => ({ request: routes[index] });
  const ofRequest: View = (index) => ({ request: requests[index].key });
  return {
    Routes: (index) => ({ view: 'requests', ...range(index) }),
    'A route': (index) => ({ view: 'requests', ...ofRoute(index) }),
    'A waterfall': (index) => ({ view: 'requests', ...ofRequest(index) }),
    'The graph of a route': ofRoute,
    'The graph of a request': ofRequest,
    'The graph of awaits': (index) => ({ metric: 'await', ...range(index) }),
    "The graph of a route's awaits": (index) => ({ metric: 'await', ...ofRoute(index) }),
    'Slowest against typical': (index) => ({
      metric: 'latency',
      scale: 'per-request',
      request: keyOfCohort(routes[index], 'slowest'),
      base: snapshot,
      baseRequest: keyOfCohort(routes[index], 'typical'),
    }),
    'Thread lanes': (index) => ({ view: 'timeline', ...range(index) }),
    "A thread's stacks over time": (index) => ({ view: 'timeline', lane: String(100 + index) }),
    'Events in a range': (index) => ({ view: 'events', ...range(index) }),
    "A thread's events": (index) => ({ view: 'events', thread: String(100 + index) }),
    'One event': (index) => ({ view: 'events', event: String(1000 * (index + 1)) }),
    'Events that hold a word': (index) => ({ view: 'events', eventFilter: routes[index].split('/')[1] }),
    'Events that hold a number': (index) => ({ view: 'events', eventFilter: String(54_321 + index) }),
  };
}

/** The first address also builds what the later ones share. An error would be quick, so `settled` refuses one. */
async function timeView(page: Page, snapshot: string, view: View): Promise<{ firstMs: number; laterMs: number }> {
  const addressOf = (index: number): string => `?${new URLSearchParams({ snapshot, ...view(index) })}`;
  const startMs = performance.now();
  await clickToPaint(page, { address: addressOf(0) });
  // A tab's code, and the second decode that the events need, come before its panels exist.
  if (view(0).view === 'events') await painted(page, '[aria-label="Events"] tbody tr');
  else await settled(page);
  const firstMs = performance.now() - startMs;
  // Those rows may be of the trace's start, while the rest is read.
  if (view(0).view === 'events') await painted(page, '[aria-label="Events"] tbody tr.choosable');
  await settled(page);
  const timesMs: number[] = [];
  for (let index = 1; index < addressCount; index++) {
    await page.waitForTimeout(150);
    timesMs.push(await clickToPaint(page, { address: addressOf(index) }));
    await settled(page);
  }
  if (process.env.DOTFLAME_BENCH_VERBOSE) console.error(addressOf(1), timesMs.map(Math.round).join(' '));
  return { firstMs, laterMs: median(timesMs) };
}

async function timeViews(server: Server, page: Page, snapshot: string, spans: number): Promise<void> {
  const start = `?snapshot=${snapshot}&state=running`;
  await page.goto(server.url + start);
  await painted(page, drawnFrame);
  await settled(page);
  const drillDownMs = await medianClickToPaint(page, start, drillDowns);
  for (const [name, view] of Object.entries(await viewsOf(server, snapshot))) {
    const { firstMs, laterMs } = await timeView(page, snapshot, view);
    report(
      `${name}, ${formatCount(spans)} requests and calls`,
      `${formatMs(laterMs)}; the first time, ${formatMs(firstMs)}`,
      `a drill-down: ${formatMs(drillDownMs)}`,
      `${times(laterMs / drillDownMs)} as long`,
      laterMs <= 3 * drillDownMs,
    );
  }
}

export async function tenTimesTheRequests(runs: number, spans: number): Promise<void> {
  const [smaller, larger] = [await requestsOf(Math.round(spans / 10)), await requestsOf(spans)];
  const cold = (file: string) => (): Promise<Cost> => coldTop(file, 'requests');
  const [few, many] = await medianCosts(runs, cold(smaller), cold(larger));
  const ratio = many.timeMs / few.timeMs;
  report(
    'Ten times the requests and calls: cold `requests`',
    `${sizeOf(larger)}: ${describeCost(many)}`,
    `${sizeOf(smaller)}: ${describeCost(few)}`,
    `${times(ratio)} the time`,
    ratio <= 12,
  );
}

export async function requestViews(spans: number): Promise<void> {
  const file = await requestsOf(spans);
  await withServer(folderOf(file), tempFolder(), (server) =>
    withPage((page) => timeViews(server, page, basename(file), spans)),
  );
}
