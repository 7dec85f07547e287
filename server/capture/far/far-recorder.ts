import { closeSync, ftruncateSync, openSync, writeSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { DotflameError } from '../../contract/errors.ts';
import { formatMs } from '../../contract/format.ts';
import { describeFullDisk } from '../disk-room.ts';
import { thisMachine, type Place } from '../machine.ts';
import {
  finishDraft,
  LostRecorder,
  runRecorder,
  salvage,
  type Order,
  type Recorder,
  type RecorderOptions,
  type Saved,
  type Take,
} from '../recorder-process.ts';
import { FarMachine } from './far-machine.ts';
import type { Link } from './link.ts';

const notableSkewMs = 5000;
const roomCheckBytes = 32 << 20;

/** Copies a far file while it grows. The result ends that: with the file's last path, it resolves once the copy is whole. */
function follow(link: Link, far: string, near: string): (last?: string) => Promise<void> {
  const file = openSync(near, 'wx', 0o600);
  let [size, checkedSize, isOpen] = [0, 0, true];
  const channel = link.open({ follow: far }, ({ at = 0, data = '' }) => {
    if (!isOpen) return;
    const full = size > checkedSize + roomCheckBytes && describeFullDisk(dirname(near));
    checkedSize = size - (size % roomCheckBytes);
    if (full || !(at >= 0 && at <= size)) throw new DotflameError('unreadable', full || 'a piece was missing');
    const piece = Buffer.from(data, 'base64');
    size = Math.max(size, at + writeSync(file, piece, 0, piece.length, at));
  });
  return async (last) => {
    if (!isOpen) return;
    channel.send({ last });
    try {
      if (!last) return;
      const { length = -1 } = await channel.closed;
      if (!(length >= 0 && length <= size))
        throw new DotflameError('unreadable', 'The file did not arrive whole: try again.');
      ftruncateSync(file, length);
    } finally {
      isOpen = false;
      closeSync(file);
    }
  };
}

function noteClock({ via, aheadMs }: FarMachine): string[] {
  if (Math.abs(aheadMs) < notableSkewMs) return [];
  return [
    `The clock of ${via.name} is ${formatMs(Math.abs(aheadMs))} ${aheadMs > 0 ? 'ahead of' : 'behind'} this one. Durations are right, but the recording is dated by it: synchronise the clocks before you compare it with one from elsewhere.`,
  ];
}

/** The recorder writes into the relay's folder, since it reads its file again to finish it. */
async function recordFar(machine: FarMachine, recorder: Recorder, order: Order): Promise<Take> {
  const link = await machine.link();
  const name = machine.newName();
  const [draft, file] = ['draft', 'done'].map((ending) => `${link.folder}/${name}.${ending}`);
  const endCopy = follow(link, draft, order.draft);
  // The names that the recorder listed on attaching are what a broken trace has.
  const endNames = follow(link, `${draft}.rundown`, `${order.draft}.rundown`);
  const take = recorder.record({ ...order, draft, file });
  async function bring(): Promise<Saved | undefined> {
    let unwanted = [order.draft, `${order.draft}.rundown`];
    try {
      const saved = await take.saved;
      if (!saved) return undefined;
      await endCopy(saved.file === draft ? draft : file);
      return { ...saved, file: (await finishDraft(order, 'draft')).file, notes: noteClock(machine) };
    } catch (error) {
      await Promise.all([endCopy(), endNames()]);
      if (!order.takes && error instanceof LostRecorder) unwanted = [];
      return await salvage(order, error);
    } finally {
      await Promise.all([endCopy(), endNames(), link.ask('clear', { name }).catch(() => {})]);
      await Promise.all(unwanted.map((path) => rm(path, { force: true })));
    }
  }
  return { ...take, saved: bring() };
}

/** Wherever it runs, its orders name files of this machine. */
export function startRecorder({ machine = thisMachine }: Place, options: RecorderOptions = {}): Recorder {
  if (!(machine instanceof FarMachine)) {
    const near = runRecorder(machine, options);
    function record(order: Order): Take {
      const take = near.record(order);
      return { ...take, saved: take.saved.catch((error: unknown) => salvage(order, error)) };
    }
    return { ...near, record };
  }
  const recorder = runRecorder(machine, options, async ({ draft }) => draft);
  return {
    ...recorder,
    record(order) {
      const taking = recordFar(machine, recorder, order);
      const never = new Promise(() => {});
      return {
        started: taking.then(
          ({ started }) => started,
          () => never,
        ),
        sawStoppingEvent: taking.then(
          ({ sawStoppingEvent }) => sawStoppingEvent,
          () => never,
        ),
        saved: taking.then(({ saved }) => saved),
      };
    },
  };
}

/** A quarter of what is free on another machine, where a recording lies until it is finished. */
export async function roomForRecording({ machine }: Place): Promise<number | undefined> {
  if (!(machine instanceof FarMachine)) return undefined;
  return ((await (await machine.link()).ask('room')).bytes ?? Infinity) / 4;
}
