import { sizeOfEntry } from '../library/cache.ts';
import type { Decodes } from '../library/decodes.ts';
import type { Snapshot } from '../library/snapshot.ts';
import { answerFileOf, keepAnswer, readAnswer } from './first-screen.ts';
import { Lane } from './lane.ts';
import type { WorkerRequest } from './messages.ts';
import type { InputsOf, OperationName, ResultOf } from './operations.ts';

/** Any query on a cache entry up to this size takes a few milliseconds. */
const largestQuickBytes = 4e6;

/** Long enough for the page to have drawn a kept graph, and shorter than it takes to choose a frame in it. */
const loadDelayMs = 500;

/** Answers questions about snapshots in worker threads. Large ones have their own, so they hold up nobody else. */
export class Engine {
  private readonly lanes = { quick: new Lane(), heavy: new Lane() };
  private readonly pendingLoads = new Map<string, NodeJS.Timeout>();

  constructor(private readonly decodes: Decodes) {}

  /** Starts the workers, so that the first question does not wait for them. */
  warmUp(): void {
    for (const lane of Object.values(this.lanes)) lane.start();
  }

  run<Name extends OperationName>(
    name: Name,
    snapshots: Snapshot[],
    inputs: InputsOf<Name>,
    signal?: AbortSignal,
  ): Promise<ResultOf<Name>> {
    const answer = this.decodes.withEntries(snapshots, async (entries) => {
      const request = { run: name, entries, inputs };
      const sizes = await Promise.all(entries.map((entry) => sizeOfEntry(entry).catch(() => Infinity)));
      if (sizes.every((sizeBytes) => sizeBytes <= largestQuickBytes)) return this.lanes.quick.send(request, signal);

      const file = answerFileOf(entries[0], name, inputs);
      const kept = file && (await readAnswer(file));
      if (kept && name === 'graph') this.loadSoon(entries[0], request);
      if (kept) return kept;
      const computed = await this.lanes.heavy.send(request, signal);
      if (file) await keepAnswer(file, computed);
      return computed;
    });
    return answer as Promise<ResultOf<Name>>;
  }

  async close(): Promise<void> {
    for (const timer of this.pendingLoads.values()) clearTimeout(timer);
    await Promise.all(Object.values(this.lanes).map((lane) => lane.close()));
  }

  /** The next click needs the profile. If it cannot be loaded, that click says why. */
  private loadSoon(entry: string, request: WorkerRequest): void {
    const load = (): void => {
      this.pendingLoads.delete(entry);
      this.lanes.heavy.send(request).catch(() => {});
    };
    clearTimeout(this.pendingLoads.get(entry));
    this.pendingLoads.set(entry, setTimeout(load, loadDelayMs));
  }
}
