/** What a thread did during one row of time, as far as the evidence goes. */
export const Activity = {
  running: 0,
  /** Brief stays in native code, or code of which the sampler says nothing. They count as running. */
  presumedRunning: 1,
  waiting: 2,
  /** It had work to do, but waited for a core or was paused by the runtime. */
  preempted: 3,
  /** A long stay in native code, which may be work or a wait. */
  unknown: 4,
  /** Outside managed code, with no stack. */
  absent: 5,
} as const;

export const isRunning = (activity: number): boolean => activity <= Activity.presumedRunning;

/** The thread had work to do, whether or not it had a core. */
export const isBusy = (activity: number): boolean => isRunning(activity) || activity === Activity.preempted;
