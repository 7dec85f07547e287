import { Agent, get } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Load } from './catalog.ts';

const ask = (url: string, agent: Agent): Promise<void> =>
  new Promise((resolve, reject) => {
    get(url, { agent }, (response) => {
      if (response.statusCode !== 200) reject(new Error(`${url} answered ${response.statusCode}.`));
      response.on('end', resolve).on('error', reject).resume();
    }).on('error', reject);
  });

/** Runs until the signal, and fails with the first request that fails before it. */
export async function sendLoad(origin: string, loads: Load[], stop: AbortSignal): Promise<void> {
  const agent = new Agent({ keepAlive: true });
  const client = async ({ path, pauseMs }: Load): Promise<void> => {
    while (!stop.aborted) {
      await ask(origin + path, agent);
      if (pauseMs) await sleep(pauseMs);
    }
  };
  try {
    await Promise.all(loads.flatMap((load) => Array.from({ length: load.clients }, () => client(load))));
  } catch (error) {
    if (!stop.aborted) throw error;
  } finally {
    agent.destroy();
  }
}
