import { DotflameError } from '../../contract/errors.ts';

// A query is synchronous, so an AbortSignal could not fire during it. It polls a flag that another thread sets.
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
 * Throws if the query was cancelled, like `ThrowIfCancellationRequested`. Call it between steps and in loops that can
 * take longer than one pass over the data, but never while shared state is half written.
 * A step that has begun is finished and remembered, since the next query usually needs it too.
 */
export function checkpoint(): void {
  if (isCancelled?.()) throw new DotflameError('cancelled', 'The request was cancelled.');
}
