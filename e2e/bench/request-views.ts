import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import { formatCount, formatMs } from '../../server/contract/format.ts';
import { keyOfCohort } from '../../server/contract/request-keys.ts';
import type { Requests, RouteDetails } from '../../server/contract/schemas/requests.ts';
import type { Graph } from '../../server/contract/schemas/views.ts';
import { dotflame, tempFolder, type Server } from '../../server/testing/programs.ts';
import { withServer } from './browser.ts';
import { folderOf, requestsOf, sizeOf } from './inputs.ts';
import { describeCost, measure, median, medianCosts, report, times, type Cost } from './measure.ts';

type Asked = Record<string, string>;
type Ask = <Answer>(route: string, asked?: Asked) => Promise<Answer>;

interface View {
  name: string;
  route: string;
  /** Each index gives another question, so that none is answered from memory. */
  asked(index: number): Asked;
}

/** The first question also builds what the later ones share. */
interface ViewTimes {
  firstMs: number;
  laterMs: number;
}

const questionCount = 8;
const drillDown = 'Drill-down';

/** An error, a notice or an empty answer would be quick, and so must not be timed. */
const askerOf =
  ({ url }: Server, snapshot: string): Ask =>
  async (route, asked = {}) => {
    const response = await fetch(`${url}api/${route}?${new URLSearchParams({ snapshot, ...asked })}`);
    const answer = await response.json();
    const isEmpty = ['rows', 'frames', 'routes', 'requests'].some((list) => answer[list]?.length === 0);
    if (!response.ok || isEmpty || answer.notices?.length)
      throw new Error(`${route} for ${JSON.stringify(asked)} answered ${JSON.stringify(answer).slice(0, 500)}`);
    return answer;
  };

/** The first frames are the widest. */
function widePaths({ frames, methods }: Graph): string[] {
  const keysTo = (index: number): string[] =>
    index > 0 ? [...keysTo(frames[index].parent), methods[frames[index].method].key] : [];
  const shown = [...frames.keys()].filter((index) => index > 0 && frames[index].method >= 0);
  return shown.slice(0, questionCount).map((index) => keysTo(index).join('.'));
}

/** They ask about the busiest routes, and about ranges that hold nearly all of the recording. */
async function viewsOf(ask: Ask, snapshot: string): Promise<View[]> {
  const paths = widePaths(await ask('graph'));
  const { durationMs } = await ask<{ durationMs: number }>('timeline');
  const { routes: all } = await ask<Requests>('requests', { routeSort: '-count' });
  const routes = all.filter(({ callCount }) => callCount > 0).map(({ name }) => name);
  const { requests } = await ask<RouteDetails>('requests/route', { request: routes[0] });

  const range = (index: number): Asked => (index ? { range: `${index}-${Math.floor(durationMs)}` } : {});
  const ofRoute = (index: number): Asked => ({ request: routes[index] });
  const ofRequest = (index: number): Asked => ({ request: requests[index].key });
  const view = (name: string, route: string, asked: View['asked']): View => ({ name, route, asked });
  return [
    view(drillDown, 'graph', (index) => ({ path: paths[index] })),
    view('Routes', 'requests', range),
    view('A route', 'requests/route', ofRoute),
    view('A waterfall', 'requests/waterfall', ofRequest),
    view('The graph of a route', 'graph', ofRoute),
    view('The graph of a request', 'graph', ofRequest),
    view('The graph of awaits', 'graph', (index) => ({ metric: 'await', ...range(index) })),
    view("The graph of a route's awaits", 'graph', (index) => ({ metric: 'await', ...ofRoute(index) })),
    view('Slowest against typical', 'compare/graph', (index) => ({
      metric: 'latency',
      scale: 'per-request',
      request: keyOfCohort(routes[index], 'slowest'),
      base: snapshot,
      baseRequest: keyOfCohort(routes[index], 'typical'),
    })),
    view('Thread lanes', 'lanes', range),
    view("A thread's stacks over time", 'lanes/stacks', (index) => ({ id: String(100 + index) })),
    view('Event types', 'events/types', range),
    view('A page of events', 'events', (index) => ({ offset: String(1000 * index) })),
    view("A thread's events", 'events', (index) => ({ thread: String(100 + index) })),
    view('Events that hold a text', 'events', (index) => ({ eventFilter: routes[index].split('/')[1] })),
    view('One event', 'events/detail', (index) => ({ event: String(1000 * (index + 1)) })),
  ];
}

async function timeView(ask: Ask, { route, asked }: View): Promise<ViewTimes> {
  const timesMs: number[] = [];
  for (let index = 0; index < questionCount; index++) {
    const startMs = performance.now();
    await ask(route, asked(index));
    timesMs.push(performance.now() - startMs);
  }
  if (process.env.DOTFLAME_BENCH_VERBOSE) console.error(route, asked(1), timesMs.map(Math.round).join(' '));
  return { firstMs: timesMs[0], laterMs: median(timesMs.slice(1)) };
}

/** Each run has a server of its own, which has the snapshot open and has answered nothing but its first graph. */
async function timeViews(file: string, runs: number): Promise<Map<string, ViewTimes[]>> {
  const [snapshot, folder, cache] = [basename(file), folderOf(file), tempFolder()];
  const views = await withServer(folder, cache, async (server) => {
    const { paths } = await server.get('api/openapi.json');
    return (await viewsOf(askerOf(server, snapshot), snapshot)).filter(({ route }) => `/api/${route}` in paths);
  });
  const timesByView = new Map(views.map(({ name }): [string, ViewTimes[]] => [name, []]));
  for (let run = 0; run < runs; run++) {
    await withServer(folder, cache, async (server) => {
      const ask = askerOf(server, snapshot);
      // The plain graph may come from the cache, before the columns are loaded.
      await ask('graph', { search: 'none' });
      for (const view of views) timesByView.get(view.name)?.push(await timeView(ask, view));
    });
  }
  return timesByView;
}

async function tenTimesTheRequests(smaller: string, larger: string, runs: number): Promise<void> {
  const cold = (file: string) => async (): Promise<Cost> => {
    const cache = tempFolder();
    const cost = await measure(() =>
      dotflame(['requests', file], { reject: true, env: { DOTFLAME_CACHE_DIR: cache } }),
    );
    rmSync(cache, { recursive: true });
    return cost;
  };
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

/** Through the HTTP API, so without the drawing that every view costs alike. */
export async function requestViews(runs: number, spans: number): Promise<void> {
  const [smaller, larger] = [await requestsOf(Math.round(spans / 10)), await requestsOf(spans)];
  await tenTimesTheRequests(smaller, larger, runs);

  const timesByView = await timeViews(larger, runs);
  const medianOf = (name: string, part: keyof ViewTimes): number =>
    median(timesByView.get(name)?.map((each) => each[part]) ?? []);
  const drillDownMs = medianOf(drillDown, 'laterMs');
  for (const name of timesByView.keys()) {
    if (name === drillDown) continue;
    const timeMs = medianOf(name, 'laterMs');
    report(
      `${name}, ${formatCount(spans)} requests and calls`,
      `${formatMs(timeMs)}; the first time, ${formatMs(medianOf(name, 'firstMs'))}`,
      `a drill-down: ${formatMs(drillDownMs)}`,
      `${times(timeMs / drillDownMs)} as long`,
      timeMs <= 3 * drillDownMs,
    );
  }
}
