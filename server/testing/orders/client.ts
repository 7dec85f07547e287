import { Agent, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RouteLoad } from './loads.ts';

/** What the clients of a route saw, in milliseconds. Percentiles are by nearest rank, and null without an answer. */
export interface ClientRoute {
  name: string;
  count: number;
  errors: number;
  open: number;
  p50: number | null;
  p95: number | null;
  p99: number | null;
  max: number | null;
  total: number;
  /**
   * From each client's first request to the answer to its closing one, summed. A server ends a request after it has
   * answered, so on a busy machine its latency can exceed the client's. Its total cannot exceed this.
   */
  connectedMs: number;
}

export interface Answer {
  status: number;
  latencyMs: number;
}

/** Each client goes on for `seconds`, but sends no fewer than `atLeast` requests and no more than `atMost`. */
export interface Extent {
  seconds: number;
  atLeast?: number;
  atMost?: number;
}

/**
 * Kestrel takes a connection's requests in turn, so the answer to this shows that the one before has ended in the
 * server too. This one itself may not have.
 */
export const closingRoute = 'GET /health';

export function send(agent: Agent, method: string, url: string): Promise<Answer> {
  return new Promise((resolve, reject) => {
    let [startMs, endMs] = [0, 0];
    // Until the answer's last bytes are read, and so without the time that Node takes to parse them.
    const onData = (): number => (endMs = performance.now());
    const sent = request(url, { agent, method }, (response) => {
      const end = (): void => resolve({ status: response.statusCode as number, latencyMs: endMs - startMs });
      response.on('end', end).on('error', reject).resume();
    });
    // Node writes the request right after this event.
    sent.on('socket', (socket) => {
      socket.prependListener('data', onData);
      sent.on('close', () => socket.off('data', onData));
      startMs = performance.now();
    });
    sent.on('error', reject).end();
  });
}

export const percentile = (sorted: number[], share: number): number | null =>
  sorted[Math.ceil(sorted.length * share) - 1] ?? null;

const rounded = (ms: number): number => Math.round(ms * 1000) / 1000;

function summarize(name: string, answers: Answer[], open: number, connectedMs: number): ClientRoute {
  const sorted = answers.map(({ latencyMs }) => rounded(latencyMs)).sort((a, b) => a - b);
  const [p50, p95, p99, max] = [0.5, 0.95, 0.99, 1].map((share) => percentile(sorted, share));
  const errors = answers.filter(({ status }) => status >= 500).length;
  const total = rounded(sorted.reduce((sum, ms) => sum + ms, 0));
  return { name, count: answers.length, errors, open, p50, p95, p99, max, total, connectedMs: rounded(connectedMs) };
}

/** Clients of one connection each. Requests that hang stay open until `close`. */
export class Clients {
  private readonly agents: Agent[] = [];

  constructor(private readonly origin: string) {}

  /** Drives all routes at once, and returns when every request that can end has. */
  async drive(loads: RouteLoad[], { seconds, atLeast = 1, atMost = Infinity }: Extent): Promise<ClientRoute[]> {
    const endMs = performance.now() + seconds * 1000;
    const goesOn = (sent: number, least = atLeast): boolean =>
      sent < least || (sent < atMost && performance.now() < endMs);
    const closing: Answer[] = [];

    const driveRoute = async (load: RouteLoad): Promise<ClientRoute> => {
      const { route, query, clients, pauseMs, hangs } = load;
      const answers: Answer[] = [];
      let [id, connectedMs] = [0, 0];
      const client = async (): Promise<void> => {
        const agent = new Agent({ keepAlive: true, maxSockets: 1 });
        this.agents.push(agent);
        const next = (): Promise<Answer> => this.ask(agent, route.replace('{id}', String((id++ % 40) + 1)), query);
        if (hangs) {
          // With the connection open, the request leaves at once. It fails when the connection is closed.
          closing.push(await this.ask(agent, closingRoute));
          next().catch(() => {});
          return;
        }
        const startMs = performance.now();
        for (let sent = 0; goesOn(sent, load.atLeast); sent++) {
          answers.push(await next());
          // With fixed pauses, clients fall into step and always queue behind one another.
          await sleep(pauseMs * (0.5 + Math.random()));
        }
        closing.push(await this.ask(agent, closingRoute));
        connectedMs += performance.now() - startMs;
      };
      await Promise.all(Array.from({ length: clients }, client));
      return summarize(route, answers, hangs ? clients : 0, connectedMs);
    };

    const routes = await Promise.all(loads.map(driveRoute));
    return [...routes, summarize(closingRoute, closing, 0, 0)];
  }

  close(): void {
    for (const agent of this.agents) agent.destroy();
  }

  private async ask(agent: Agent, route: string, query = ''): Promise<Answer> {
    const [method, path] = route.split(' ');
    const answer = await send(agent, method, this.origin + path + query);
    if (answer.status !== 200 && answer.status !== 500) throw new Error(`${route} answered ${answer.status}.`);
    return answer;
  }
}
