import type { Decodes } from '../library/decodes.ts';
import type { Snapshot } from '../library/snapshot.ts';
import { Lane } from './lane.ts';
import type { InputsOf, OperationName, ResultOf } from './operations.ts';

/** Answers questions about snapshots in a worker thread, so that none holds up the event loop. */
export class Engine {
  private readonly lane = new Lane();

  constructor(private readonly decodes: Decodes) {}

  async run<Name extends OperationName>(
    name: Name,
    snapshots: Snapshot[],
    inputs: InputsOf<Name>,
    signal?: AbortSignal,
  ): Promise<ResultOf<Name>> {
    this.lane.start();
    const entries = await Promise.all(snapshots.map((snapshot) => this.decodes.ensure(snapshot)));
    return (await this.lane.send({ run: name, entries, inputs }, signal)) as ResultOf<Name>;
  }

  async close(): Promise<void> {
    await this.lane.close();
  }
}
