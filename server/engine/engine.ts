import type { Query } from '../contract/query.ts';
import { sizeOfEntry } from '../library/cache.ts';
import type { Decodes } from '../library/decodes.ts';
import type { Snapshot } from '../library/snapshot.ts';
import { definitionOf, type ParametersOf, type QueryName, type ResultOf } from '../queries/run.ts';
import { answerFileOf, keepAnswer, readAnswer } from './first-screen.ts';
import type { WorkerRequest } from './messages.ts';
import { Previews } from './previews.ts';
import { WorkerQueue } from './worker-queue.ts';

/** Any query on a cache entry up to this size takes a few milliseconds. */
const largestQuickBytes = 4e6;

/** Long enough for the page to have drawn a kept graph, and shorter than it takes to choose a frame in it. */
const loadDelayMs = 500;

/** Answers questions about snapshots in worker threads. Large ones have a worker of their own, so they delay no others. */
export class Engine {
  readonly previews: Previews;
  private readonly queues = { quick: new WorkerQueue(), heavy: new WorkerQueue() };
  private readonly pendingLoads = new Map<string, NodeJS.Timeout>();

  constructor(private readonly decodes: Decodes) {
    this.previews = new Previews(this, decodes);
  }

  /** Starts the workers, so that the first question does not wait for them. */
  warmUp(): void {
    for (const queue of Object.values(this.queues)) queue.start();
  }

  /** Aborting `signal` cancels the query, even one that is running. */
  run<Name extends QueryName>(
    name: Name,
    snapshots: Snapshot[],
    query: Query,
    parameters: ParametersOf<Name>,
    signal?: AbortSignal,
  ): Promise<ResultOf<Name>> {
    const answer = this.decodes.withEntries(snapshots, async (entries) => {
      const question = { name, entries, query, parameters };
      const sizes = await Promise.all(entries.map((entry) => sizeOfEntry(entry).catch(() => Infinity)));
      if (sizes.every((sizeBytes) => sizeBytes <= largestQuickBytes)) return this.queues.quick.send(question, signal);

      const file = answerFileOf(question);
      const kept = file && (await readAnswer(file));
      if (kept && definitionOf(name).needs === 'profile') this.loadSoon(entries[0], question);
      if (kept) return kept;
      const computed = await this.queues.heavy.send(question, signal);
      if (file) await keepAnswer(file, computed);
      return computed;
    });
    // The page asks this when a snapshot is opened, which is when its preview costs least.
    if (name === 'findings') answer.then(() => this.previews.learn(snapshots[0])).catch(() => {});
    return answer as Promise<ResultOf<Name>>;
  }

  async close(): Promise<void> {
    this.previews.close();
    for (const timer of this.pendingLoads.values()) clearTimeout(timer);
    await Promise.all(Object.values(this.queues).map((queue) => queue.close()));
  }

  /** The next click needs the dataset. If it cannot be loaded, that click says why. */
  private loadSoon(entry: string, request: WorkerRequest): void {
    const load = (): void => {
      this.pendingLoads.delete(entry);
      this.queues.heavy.send(request).catch(() => {});
    };
    clearTimeout(this.pendingLoads.get(entry));
    this.pendingLoads.set(entry, setTimeout(load, loadDelayMs));
  }
}
