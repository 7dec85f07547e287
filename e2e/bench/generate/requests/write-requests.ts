import { Random } from '../random.ts';
import { pack } from '../serialized.ts';
import { Activity } from './activity.ts';
import { bridgedPayload, eventTypes } from './event-types.ts';
import { Flow, type Steps } from './flow.ts';
import { chains } from './frames.ts';
import { ThreadPool } from './thread-pool.ts';
import { TraceWriter } from './trace-writer.ts';

interface Call {
  kind: 'http' | 'database';
  method: string;
  target: string;
  typicalNs: number;
}

interface Route {
  resource: string;
  handler: string;
  calls: Call[];
  /** The stacks of its own work. The first is a slow path that one request in a hundred takes. */
  work: string[][];
}

const [routeCount, threadCount, requestsPerSecond] = [40, 8, 2000];
const entityFramework = 'Microsoft.EntityFrameworkCore';
const aspNet = 'Microsoft.AspNetCore';
const succeeded = pack(200);
const httpMethod = bridgedPayload('HttpHandlerDiagnosticListener', 'System.Net.Http.Request', { Method: 'GET' });
const [ok, failed] = ['200', '500'].map((StatusCode) =>
  bridgedPayload(aspNet, `${aspNet}.Hosting.EndRequest`, { StatusCode }),
);

function randomRoute(random: Random, number: number): Route {
  const helper = (): string => `Shop!Shop.Rules.Rule${random.zipf(200)}::Apply${random.below(5)}`;
  const call = (index: number): Call => {
    const kind = (number + index) % 2 ? 'http' : 'database';
    const target = `${kind === 'http' ? 'stock' : 'Table'}${String.fromCharCode(97 + random.below(26))}`;
    const typicalNs = kind === 'http' ? 5e6 + random.below(15e6) : 1e6 + random.below(3e6);
    return { kind, method: `Shop!Shop.Data.Gateway::Load_${target}`, target, typicalNs };
  };
  return {
    resource: `things${String.fromCharCode(97 + Math.floor(number / 26), 97 + (number % 26))}`,
    handler: `Shop!Shop.Api.Things${number}::GetAsync`,
    // The busiest route makes two calls, and the others from none to three.
    calls: Array.from({ length: (number + 2) % 4 }, (_, index) => call(index)),
    work: Array.from({ length: 30 }, () => Array.from({ length: 2 + random.below(8) }, helper)),
  };
}

/** One request, from its first event to its last. */
function serve(flow: Flow, route: Route, number: number, random: Random): Steps {
  const [activity, id] = [new Activity([1, number]), String(random.below(100_000))];
  const path = `/${route.resource}/${id}`;
  const work = (): void =>
    flow.work(route.work[1 + random.zipf(route.work.length - 1)], 20_000 + random.below(160_000));

  function* wait({ typicalNs }: Call): Steps {
    yield Math.round(typicalNs * (0.7 - 0.4 * Math.log(1 - random.next())));
  }

  function* send(call: Call): Steps {
    flow.write(eventTypes.bridged, httpMethod);
    yield* flow.inside(chains.httpHandlers, wait(call));
  }

  function http(call: Call): Steps {
    const start = pack('http', 'supplier.example', 80, `/${call.target}/${id}`, Buffer.of(1, 1), 0);
    const sending = flow.within(activity.child(), [eventTypes.httpStart, start], send(call), [
      eventTypes.httpStop,
      succeeded,
    ]);
    return flow.inside([call.method, ...chains.httpClient], sending);
  }

  function query(call: Call, index: number): Steps {
    const CommandId = `${number.toString(16).padStart(8, '0')}-000${index}-4000-8000-000000000000`;
    const CommandText = `SELECT t."Id", t."Name"\nFROM "${call.target}" AS t\nWHERE t."Id" = @id`;
    const name = `${entityFramework}.Database.Command.Command`;
    const start = bridgedPayload(entityFramework, `${name}Executing`, { CommandId, CommandText });
    const stop = bridgedPayload(entityFramework, `${name}Executed`, { CommandId });
    const reading = flow.inside(chains.driver, wait(call));
    const executing = flow.within(activity.child(), [eventTypes.commandStart, start], reading, [
      eventTypes.commandStop,
      stop,
    ]);
    return flow.inside([call.method, ...chains.query], executing);
  }

  function* handle(): Steps {
    work();
    for (const [index, call] of route.calls.entries()) {
      yield* call.kind === 'http' ? http(call) : query(call, index);
      work();
    }
    if (random.below(100) === 0) flow.work(route.work[0], 30e6);
  }

  function* respond(): Steps {
    const matched = { PathBase: '', Path: path, RouteValues: `[id, ${id}]` };
    flow.write(eventTypes.bridged, bridgedPayload(aspNet, `${aspNet}.Routing.EndpointMatched`, matched));
    yield* flow.inside([chains.endpoint, route.handler], handle());
    flow.write(eventTypes.bridged, random.below(200) === 0 ? failed : ok);
  }

  return flow.within(activity, [eventTypes.requestStart, pack('GET', path)], respond(), [
    eventTypes.requestStop,
    pack(),
  ]);
}

/**
 * Writes what `dotflame record --requests` would of a service with 40 routes, until it has this many requests and
 * calls together. It has no runtime events and no clocks. Returns how many of each there are.
 */
export function writeRequests(file: string, spans: number, seed = 1): { requests: number; calls: number } {
  const random = new Random(seed);
  const routes = Array.from({ length: routeCount }, (_, number) => randomRoute(random, number));
  const writer = new TraceWriter(file, threadCount);
  const pool = new ThreadPool(writer, threadCount);
  let [requests, calls] = [0, 0];

  // A turn is scheduled for a later tick, so each tick's arrivals are drawn in the one before.
  const arriveFrom = (timeNs: number): void => {
    const endNs = timeNs + 1e6;
    for (
      ;
      timeNs < endNs && requests + calls < spans;
      timeNs += Math.round((-1e9 / requestsPerSecond) * Math.log(1 - random.next()))
    ) {
      const [route, number] = [routes[random.zipf(routeCount)], ++requests];
      calls += route.calls.length;
      pool.schedule(timeNs, (thread) => {
        const flow = new Flow(pool, thread);
        flow.run(chains.connection, serve(flow, route, number, random));
      });
    }
    if (requests + calls < spans) pool.schedule(timeNs - 1e6, () => arriveFrom(timeNs));
  };
  arriveFrom(1e6);
  pool.run();
  writer.close();
  return { requests, calls };
}
