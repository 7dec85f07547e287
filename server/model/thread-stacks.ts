import type { Place } from '../contract/place.ts';
import type { Crash, Resource, StacksFile, StackSource, Wait, WaitState } from '../contract/schemas/stacks.ts';

type AtNode<Stack> = Omit<Stack, 'frames'> & { node: number };

/** What every thread and async method was doing at one moment. A node is the innermost frame of a stack in the dataset's tree. */
export interface ThreadStacks {
  source: StackSource;
  pauseMs?: number;
  /** A file says what state each is in. For a dump that follows from its frames, and from whether it ran managed code. */
  threads: (Place & {
    id: number;
    name: string;
    node: number;
    wait?: Wait;
    state?: WaitState;
    isInManagedCode?: boolean;
  })[];
  awaiting: AtNode<StacksFile['awaiting'][number]>[];
  resources: Resource[];
  failures?: AtNode<NonNullable<StacksFile['failures']>[number]>[];
  crash?: Omit<Crash, 'exceptions'> & { exceptions: AtNode<Crash['exceptions'][number]>[] };
}
