import { LRUCache } from 'lru-cache';
import type { Query } from '../contract/query.ts';
import { sizeOfEntry } from '../library/cache.ts';
import type { Decodes } from '../library/decodes.ts';
import { firstEventsMb } from '../contract/defaults.ts';
import { withEvents, type Snapshot } from '../library/snapshot.ts';
import { definitionOf, type ParametersOf, type QueryName, type ResultOf } from '../queries/run.ts';
import { answerFileOf, keepAnswer, readAnswer } from './first-screen.ts';
import type { Question, WorkerRequest } from './messages.ts';
import { Previews } from './previews.ts';
import { WorkerQueue } from './worker-queue.ts';

/** Cache entries up to this size go to the quick worker: any query on them takes a few milliseconds. */
const maxQuickEntryBytes = 4e6;

/**
 * The wait between serving a stored first screen and loading its dataset. The page draws in this time, and the user has
 * not clicked yet.
 */
const loadDelayMs = 500;

/**
 * Runs queries in worker threads. Large snapshots have a worker of their own, so they do not delay small ones. So do
 * events and other queries that can take seconds.
 */
export class Engine {
  readonly previews: Previews;
  private readonly queues = { quick: new WorkerQueue(), heavy: new WorkerQueue(), slow: new WorkerQueue() };
  private readonly sizes = new LRUCache<string, number>({ max: 100, fetchMethod: sizeOfEntry });
  private readonly pendingLoads = new Map<string, NodeJS.Timeout>();
  /** Answers are stored one after another, while the page already has them. */
  private keeping = Promise.resolve();

  constructor(private readonly decodes: Decodes) {
    this.previews = new Previews(this, decodes);
  }

  /** So that the first query does not wait for them. */
  startWorkers(): void {
    for (const queue of [this.queues.quick, this.queues.heavy]) queue.start();
  }

  /** Aborting `signal` cancels the query, even one that is running. */
  run<Name extends QueryName>(
    name: Name,
    snapshots: Snapshot[],
    query: Query,
    parameters: ParametersOf<Name>,
    signal?: AbortSignal,
  ): Promise<ResultOf<Name>> {
    const answer = this.ask(snapshots, { name, query, parameters }, signal);
    // The page asks this when a snapshot is opened, which is when its preview costs least.
    if (name === 'findings') answer.then(() => this.previews.learn(snapshots[0])).catch(() => {});
    return answer as Promise<ResultOf<Name>>;
  }

  /** Like `run`, but the worker writes the answer as JSON in UTF-8, so that this thread only passes it on. */
  runToJson<Name extends QueryName>(
    name: Name,
    snapshots: Snapshot[],
    query: Query,
    parameters: ParametersOf<Name>,
    signal?: AbortSignal,
  ): Promise<Uint8Array> {
    return this.ask(snapshots, { name, query, parameters, asJson: true }, signal) as Promise<Uint8Array>;
  }

  async close(): Promise<void> {
    this.previews.close();
    for (const timer of this.pendingLoads.values()) clearTimeout(timer);
    await Promise.all(Object.values(this.queues).map((queue) => queue.close()));
    await this.keeping;
  }

  private ask(snapshots: Snapshot[], asked: Omit<Question, 'entries'>, signal?: AbortSignal): Promise<unknown> {
    const { needs, isSlow } = definitionOf(asked.name);
    const { megabytes = firstEventsMb[0] } = asked.parameters as { megabytes?: number };
    const listed = asked.name === 'events/first' ? (`events:${megabytes}` as const) : 'events';
    const wanted = needs === 'events' ? snapshots.map((each) => withEvents(each, listed)) : snapshots;
    return this.decodes.withEntries(wanted, async (entries) => {
      const question = { ...asked, entries };
      if (needs === 'events') return this.queues.slow.send(question, signal);
      if (await this.isQuick(question)) return this.queues.quick.send(question, signal);

      const file = answerFileOf(question);
      const kept = file && (await readAnswer(file));
      if (kept && !isSlow && ['profile', 'pair', 'runs'].includes(needs)) this.loadSoon(entries.join(), question);
      if (kept) return asked.asJson ? kept : JSON.parse(kept.toString());
      const computed = await this.queues[isSlow ? 'slow' : 'heavy'].send(question, signal);
      if (file) {
        this.keeping = this.keeping.then(() =>
          keepAnswer(file, asked.asJson ? (computed as Uint8Array) : JSON.stringify(computed)),
        );
      }
      return computed;
    });
  }

  private async isQuick({ entries, query }: Question): Promise<boolean> {
    // A path that jumps thousands of levels is slow in a file of any size.
    if (query.path.some((step) => /^\d{3,}~/.test(step))) return false;
    const sizes = await Promise.all(entries.map((entry) => this.sizes.fetch(entry).catch(() => undefined)));
    return sizes.every((sizeBytes = Infinity) => sizeBytes <= maxQuickEntryBytes);
  }

  /** Loads the dataset in the background for the next click. Errors are ignored here, since that click reports them. */
  private loadSoon(key: string, request: WorkerRequest): void {
    const load = (): void => {
      this.pendingLoads.delete(key);
      this.queues.heavy.send(request).catch(() => {});
    };
    clearTimeout(this.pendingLoads.get(key));
    this.pendingLoads.set(key, setTimeout(load, loadDelayMs));
  }
}
