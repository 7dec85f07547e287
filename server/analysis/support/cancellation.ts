import { DotflameError } from '../../contract/errors.ts';

// A query never yields, so it cannot hear an AbortSignal. It looks at a flag that another thread sets.
let isCancelled: (() => boolean) | undefined;

/** Runs `work`, which throws at its next checkpoint once `test` is true. */
export function runCancellable<Result>(test: () => boolean, work: () => Result): Result {
  isCancelled = test;
  try {
    return work();
  } finally {
    isCancelled = undefined;
  }
}

/**
 * Call it between steps and in loops that can outlast one pass over the data, where no shared state is half written.
 * A step that has begun is finished and remembered, since the next query usually needs it too.
 */
export function checkpoint(): void {
  if (isCancelled?.()) throw new DotflameError('cancelled', 'The request was cancelled.');
}
