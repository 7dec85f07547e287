import { randomFrameName } from './frame-names.ts';
import { fixedFrames, RandomTree } from './random-tree.ts';
import { Random } from './random.ts';
import { writeText, type Write } from './write-text.ts';

const threadCount = 8;
const burstLength = 16;
const samplePeriodMs = 1.0837219;
const framesAboveThreads = ['Process64 Contoso.Shop.Api (4242) Args: ', '(Non-Activities)', 'Threads'];
const threadName = (thread: number): string => `Thread (${5000 + thread})`;

/** Each sample's leaf. Earlier paths are hotter, by Zipf's law, and most neighbours in time are near in the tree. */
function samplesOf(tree: RandomTree, random: Random): number[] {
  const counts = new Int32Array(tree.size);
  for (const [rank, leaf] of tree.leaves.entries())
    counts[leaf] = Math.max(1, Math.round(tree.leaves.length / 3 / (rank + 1) ** 1.1));
  const samples: number[] = [];
  for (let pending = [0], node; (node = pending.pop()) !== undefined;) {
    for (let left = counts[node]; left > 0; left--) samples.push(node);
    for (const child of tree.childrenOf(node)) pending.push(child);
  }
  for (let index = 0; index < samples.length; index++)
    if (random.next() < 0.08) swap(samples, index, random.below(samples.length));
  return samples;
}

function swap(items: number[], a: number, b: number): void {
  [items[a], items[b]] = [items[b], items[a]];
}

/** Shuffles bursts of samples among the threads. The first thread gets half. */
function dealToThreads(samples: number[], random: Random): number[][] {
  const starts = Array.from({ length: Math.ceil(samples.length / burstLength) }, (_, index) => index * burstLength);
  for (let left = starts.length; left > 1; left--) swap(starts, left - 1, random.below(left));
  const threads = Array.from({ length: threadCount }, (): number[] => []);
  for (const [index, start] of starts.entries()) {
    const thread = index < threadCount ? index : random.next() < 0.5 ? 0 : 1 + random.below(threadCount - 1);
    threads[thread].push(...samples.slice(start, start + burstLength));
  }
  return threads;
}

function writeThread(write: Write, tree: RandomTree, thread: number, samples: number[], outerFrames: number[]): void {
  const startMs = 10.123456789 + thread;
  const endMs = startMs + samples.length * samplePeriodMs;
  write(`{ "type": "evented", "name": "${threadName(thread)}", "unit": "milliseconds", `);
  write(`"startValue": ${startMs}, "endValue": ${endMs}, "events": [ `);
  let separator = '';
  const event = (type: 'O' | 'C', frame: number, atMs: number): void => {
    write(`${separator}{ "type": "${type}", "frame": ${frame}, "at": ${atMs} }`);
    separator = ', ';
  };
  const open: number[] = [];
  const moveTo = (leaf: number, atMs: number): void => {
    const entered: number[] = [];
    let node = leaf;
    for (; node && open[tree.depth[node] - 1] !== node; node = tree.parent[node]) entered.push(node);
    for (const left of open.splice(tree.depth[node]).reverse()) event('C', tree.frame[left], atMs);
    for (const each of entered.reverse()) event('O', tree.frame[each], atMs);
    open.push(...entered);
  };
  for (const frame of outerFrames) event('O', frame, startMs);
  samples.forEach((leaf, index) => moveTo(leaf, startMs + index * samplePeriodMs));
  moveTo(0, endMs);
  for (const frame of outerFrames.toReversed()) event('C', frame, endMs);
  write(']}');
}

/** A .NET-like profile in the shape of dotnet-trace's speedscope files. `nodes` counts them with all threads merged. */
export function writeBigProfile(file: string, nodes: number, seed = 1): void {
  const random = new Random(seed);
  const names = new Set(fixedFrames);
  while (names.size < Math.round(3 * nodes ** 0.7)) names.add(randomFrameName(random));
  const tree = new RandomTree(random, nodes, names.size);
  const threads = dealToThreads(samplesOf(tree, random), random);
  const frames = [...names, ...framesAboveThreads, ...threads.map((_, thread) => threadName(thread))];

  writeText(file, (write) => {
    write('{"exporter": "big-profile (synthetic)", "name": "synthetic", "activeProfileIndex": 0, ');
    write('"$schema": "https://www.speedscope.app/file-format-schema.json", "shared": { "frames": [ ');
    frames.forEach((name, index) => write(`${index ? ', ' : ''}{ "name": ${JSON.stringify(name)} }`));
    write('] }, "profiles": [ ');
    threads.forEach((samples, thread) => {
      if (thread) write(', ');
      const outerFrames = [...framesAboveThreads.keys(), framesAboveThreads.length + thread];
      writeThread(
        write,
        tree,
        thread,
        samples,
        outerFrames.map((index) => names.size + index),
      );
    });
    write('] }');
  });
}
