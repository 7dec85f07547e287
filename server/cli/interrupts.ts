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

/** During `work`, a signal only asks it to finish. */
export async function stoppingOnSignals<Result>(
  work: (signal: AbortSignal, stop: () => void) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const stop = (): void => controller.abort();
  for (const signal of endSignals) process.on(signal, stop);
  try {
    return await work(controller.signal, stop);
  } finally {
    for (const signal of endSignals) process.off(signal, stop);
  }
}
