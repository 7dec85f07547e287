import { types } from 'node:util';
import { parentPort } from 'node:worker_threads';
import { toDotflameError } from '../contract/errors.ts';
import { loadProfile } from '../library/stored-profile.ts';
import type { Profile } from '../profile/profile.ts';
import type { WorkerReply, WorkerRequest } from './messages.ts';
import { openProfiles } from './open-profiles.ts';
import { operations } from './operations.ts';

const profileOf = openProfiles(loadProfile);
const streams = new Map<number, Generator>();
let streamCount = 0;

function answer(request: WorkerRequest): WorkerReply {
  if ('pull' in request) return { value: streams.get(request.pull)?.next() };
  if ('drop' in request) return { value: streams.delete(request.drop) };
  const operation = operations[request.run] as (profiles: Profile[], ...inputs: unknown[]) => unknown;
  const value = operation(request.entries.map(profileOf), ...request.inputs);
  if (!types.isGeneratorObject(value)) return { value };
  streams.set(++streamCount, value);
  return { stream: streamCount };
}

parentPort?.on('message', (request: WorkerRequest) => {
  try {
    parentPort?.postMessage(answer(request));
  } catch (error) {
    parentPort?.postMessage({ error: toDotflameError(error).toJSON() } satisfies WorkerReply);
  }
});
