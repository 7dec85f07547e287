import type { Command } from 'commander';
import { formatCount, formatMs, plural } from '../contract/format.ts';
import { parseRequestKey } from '../contract/request-keys.ts';
import { withoutPath, withoutPaths } from '../contract/request-paths.ts';
import {
  callCells,
  callHeader,
  describeCallParts,
  describeCause,
  describeUnattributed,
  inBrackets,
  remarksOn,
  routeCells,
  routeHeader,
  streamHeader,
} from '../contract/route-cells.ts';
import type { Requests, RouteDetails, RouteRow, Waterfall } from '../contract/schemas/requests.ts';
import { keepsSensitive } from '../platform/sensitive.ts';
import { openForQueries } from './ask.ts';
import { wholeNumber } from './option-values.ts';
import { addChosenQueryOptions, queryFromOptions, refuseUnappliedFilters } from './query-options.ts';
import { addKeepSensitiveOption } from './source-options.ts';
import { alignColumns, printable } from './terminal.ts';

interface RequestsOptions {
  number: number;
  json?: boolean;
}

const shown = { callsPerRoute: 3, causes: 8, requests: 5, nameChars: 140 };

const shorten = (name: string): string => (name.length > shown.nameChars ? `${name.slice(0, shown.nameChars)}…` : name);
const from = ({ method }: { method?: { label: string } }): string => (method ? `, from ${method.label}` : '');
const table = (header: string[], rows: string[][]): string[] => (rows.length ? [alignColumns([header, ...rows])] : []);

function routesAsText(routes: RouteRow[], callLimit: number): string[] {
  const calls = routes.flatMap(({ name, calls }) =>
    calls
      .slice(0, callLimit)
      .map((call) => [
        ...callCells(call),
        `${name} calls ${shorten(call.name)}${from(call)}${inBrackets(describeCallParts(call, call.total))}`,
      ]),
  );
  const rowsOf = (areStreams: boolean): string[][] =>
    routes.filter(({ isStream }) => isStream === areStreams).map((route) => [...routeCells(route), route.name]);
  const remarks = routes.flatMap((route) => remarksOn(route).map((remark) => printable(`${route.name}: ${remark}.`)));
  return [
    ...table([...routeHeader, 'Route'], rowsOf(false)),
    ...table([...streamHeader, 'Stream'], rowsOf(true)),
    ...(remarks.length ? [remarks.join('\n')] : []),
    ...table([...callHeader, 'Call'], calls),
  ];
}

function listAsText({ routes, routeCount, unattributed }: Requests): string[] {
  if (!routes.length) return ['No requests.'];
  const left = routeCount - routes.length;
  return [
    ...routesAsText(routes, shown.callsPerRoute),
    ...(left ? [`${plural(left, 'more route')} not shown: raise --number.`] : []),
    ...(unattributed ? [describeUnattributed(unattributed)] : []),
    `For one route, add --request '${printable(routes[0].name)}'.`,
  ];
}

const detailsAsText = ({ route, causes, causesNote, failures, requests }: RouteDetails): string[] => [
  ...routesAsText(route ? [route] : [], Infinity),
  ...table(
    ['Failed', 'Exception'],
    failures.map((failure) => [formatCount(failure.count), shorten(failure.exception) + from(failure)]),
  ),
  ...table(
    ['Total', 'Where the time goes'],
    causes.slice(0, shown.causes).map((cause) => [formatMs(cause.total), shorten(describeCause(cause))]),
  ),
  ...(causesNote ? [causesNote] : []),
  ...table(
    route?.isStream
      ? ['Open for', 'Status', 'Longest streams, for --request']
      : ['Latency', 'Status', 'Slowest requests, for --request'],
    requests.map(({ durationMs, status, key }) => [formatMs(durationMs), status, key]),
  ),
];

const waterfallAsText = ({ request, rows, rowCount }: Waterfall): string[] => [
  ...(request ? [printable(`${request.path ?? request.key}: ${formatMs(request.durationMs)}, ${request.status}`)] : []),
  ...table(
    ['Start', 'Duration', 'Kind', 'What'],
    rows.map((row) => [
      formatMs(row.startMs),
      formatMs(row.durationMs),
      row.kind,
      shorten(row.name) + from(row) + inBrackets(describeCallParts(row, row.durationMs)),
    ]),
  ),
  ...(rowCount > rows.length ? [`${plural(rowCount - rows.length, 'more row')} not shown: raise --number.`] : []),
];

async function requests(path: string, options: RequestsOptions): Promise<void> {
  const query = queryFromOptions(path, options);
  const ask = await openForQueries(path);
  const page = { offset: 0, limit: options.number };
  const { missing, unattributed, ...list } = ask('requests', query, page);
  let json: object = { routes: list.routes, routeCount: list.routeCount };
  let text = listAsText({ missing, unattributed, ...list });
  if (query.request) {
    let details = ask('requests/route', query, { offset: 0, limit: shown.requests });
    refuseUnappliedFilters(details.noticeDetails);
    let waterfall = parseRequestKey(query.request).startMs ? ask('requests/waterfall', query, page) : undefined;
    if (!keepsSensitive()) [details, waterfall] = [withoutPaths(details), waterfall && withoutPath(waterfall)];
    const { route, histogram, causes, failures, requests: slowest } = details;
    json = {
      routes: [route],
      histogram,
      causes,
      failures,
      slowest,
      request: waterfall?.request,
      waterfall: waterfall?.rows,
    };
    text = waterfall ? waterfallAsText(waterfall) : detailsAsText(details);
  }
  const warnings = missing.map(({ message }) => message);
  console.log(options.json ? JSON.stringify({ ...json, unattributed, warnings }, null, 2) : text.join('\n\n'));
  if (!options.json) for (const message of warnings) console.error(`warning: ${printable(message)}`);
}

export function addRequestsCommand(program: Command): void {
  const command = program
    .command('requests')
    .description("print each route's latency, where its time goes and what it calls")
    .argument('<snapshot>')
    .option('-n, --number <n>', 'how many rows', wholeNumber, 100)
    .option('--json', 'print JSON')
    .action(requests);
  addChosenQueryOptions(addKeepSensitiveOption(command), ['request', 'range']);
}
