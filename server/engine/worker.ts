import { types } from 'node:util';
import { parentPort } from 'node:worker_threads';
import { prepare } from '../analysis/prepare.ts';
import { toDotflameError } from '../contract/errors.ts';
import { loadProfile } from '../library/stored-profile.ts';
import type { Profile } from '../profile/profile.ts';
import type { WorkerReply, WorkerRequest } from './messages.ts';
import { openProfiles } from './open-profiles.ts';
import { operations } from './operations.ts';

const preparations: Generator<void>[] = [];
const profileOf = openProfiles((entry) => {
  const profile = loadProfile(entry);
  // Only for the two newest, so that a profile which has left memory is not held here.
  preparations.splice(0, preparations.length - 1);
  preparations.push(prepare(profile));
  return profile;
});

/** Starts once the page has had time to draw, and stops at each request. */
let idleWork: NodeJS.Timeout | undefined;
function workWhileIdle(): void {
  if (preparations.at(-1)?.next().done) preparations.pop();
  if (preparations.length) idleWork = setTimeout(workWhileIdle);
}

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
  clearTimeout(idleWork);
  try {
    parentPort?.postMessage(answer(request));
  } catch (error) {
    parentPort?.postMessage({ error: toDotflameError(error).toJSON() } satisfies WorkerReply);
  }
  idleWork = setTimeout(workWhileIdle, 250);
});
