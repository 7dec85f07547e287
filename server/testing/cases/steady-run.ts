import { execa } from 'execa';
import { createInterface } from 'node:readline';
import type { CaseProgram, Check, PrintedTruth } from './catalog.ts';
import { startDependencies } from './dependencies.ts';
import { sendLoad } from './load.ts';

/** Starts a steady program with its load, does the work once it is warm, and ends it. The end needs POSIX signals. */
export async function whileWarm(
  [executable, ...start]: string[],
  { name, loads }: CaseProgram,
  work: (pid: number) => Promise<void>,
  env: Record<string, string> = {},
): Promise<PrintedTruth> {
  const dependencies = await startDependencies();
  const child = execa(executable, [...start, name], {
    env: { ...dependencies.env, ...env },
    stdin: 'ignore',
    // The log of a service has no limit.
    buffer: { stdout: false },
    reject: false,
  });
  const ending = new AbortController();
  let check: Check | undefined;
  let truth: PrintedTruth | undefined;
  let failure: Error | undefined;

  const ready = new Promise<void>((resolve, reject) => {
    const fail = (error: Error): void => reject((failure ??= error));
    createInterface({ input: child.stdout }).on('line', (line) => {
      const [, word, rest] = /^(listening|check|truth) (.*)/.exec(line) ?? [];
      if (word === 'listening') sendLoad(rest, loads, ending.signal).catch(fail);
      else if (word === 'check') check = JSON.parse(rest);
      else if (word === 'truth') truth = JSON.parse(rest);
      else if (line === 'ready') resolve();
    });
    void child.then(({ stderr }) => ending.signal.aborted || fail(new Error(`${name} ended early. ${stderr}`)));
  });
  try {
    await ready;
    await work(child.pid as number);
  } finally {
    ending.abort();
    child.kill();
    await child;
    dependencies.stop();
  }
  if (failure) throw failure;
  if (!truth) throw new Error(`${name} printed no truth.`);
  return { ...truth, check };
}
