import { sizeOfEntry } from '../library/cache.ts';
import type { Decodes } from '../library/decodes.ts';
import type { Snapshot } from '../library/snapshot.ts';
import { Lane } from './lane.ts';
import type { InputsOf, OperationName, ResultOf } from './operations.ts';

/** Any query on a cache entry up to this size takes a few milliseconds. */
const largestQuickBytes = 4e6;

/** Answers questions about snapshots in worker threads. Large ones have their own, so they hold up nobody else. */
export class Engine {
  private readonly lanes = { quick: new Lane(), heavy: new Lane() };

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
    return this.decodes.withEntries(snapshots, async (entries) => {
      const sizes = await Promise.all(entries.map((entry) => sizeOfEntry(entry).catch(() => 0)));
      const lane = sizes.every((sizeBytes) => sizeBytes <= largestQuickBytes) ? this.lanes.quick : this.lanes.heavy;
      return (await lane.send({ run: name, entries, inputs }, signal)) as ResultOf<Name>;
    });
  }

  async close(): Promise<void> {
    await Promise.all(Object.values(this.lanes).map((lane) => lane.close()));
  }
}
