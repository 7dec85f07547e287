/** Runs `work`, and stops it wherever it is once the time is up. False if it was stopped. */
export type Limiter = (limitMs: number, work: () => void) => boolean;

// A regular expression reaches no checkpoint, so only the host can stop one. An exported page has no way, and holds up
// nobody but its reader.
let limiter: Limiter = (_, work) => (work(), true);

export function setLimiter(hostLimiter: Limiter): void {
  limiter = hostLimiter;
}

/** `work` must write nothing that outlives it, since it may be stopped halfway. */
export const runWithinLimit: Limiter = (limitMs, work) => limiter(limitMs, work);
