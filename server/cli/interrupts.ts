import { constants } from 'node:os';

const endSignals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** A signal that nobody listens to ends the process with no cleaning up. During `work` it is an exit, which removes drafts. */
export async function exitingOnSignals<Result>(
  work: () => Promise<Result>,
  beforeExit?: () => Promise<void>,
): Promise<Result> {
  const exit = async (signal: NodeJS.Signals): Promise<void> => {
    await beforeExit?.();
    process.exit(128 + constants.signals[signal]);
  };
  for (const signal of endSignals) process.once(signal, exit);
  try {
    return await work();
  } finally {
    for (const signal of endSignals) process.off(signal, exit);
  }
}
