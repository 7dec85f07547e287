import type { Write } from './write-text.ts';

type FrameEvent = [type: 'O' | 'C', frame: number, atMs: number];

interface Thread {
  endMs: number;
  events: Iterable<FrameEvent>;
}

function writeSpeedscope(write: Write, names: string[], threads: Thread[]): void {
  write('{"$schema":"https://www.speedscope.app/file-format-schema.json",');
  write(`"shared":${JSON.stringify({ frames: names.map((name) => ({ name })) })},"profiles":[`);
  for (const [index, { endMs, events }] of threads.entries()) {
    write(`${index ? ',' : ''}{"type":"evented","name":"Thread (${index + 1})","unit":"milliseconds",`);
    write(`"startValue":0,"endValue":${endMs},"events":[`);
    let separator = '';
    for (const [type, frame, atMs] of events) {
      write(`${separator}{"type":"${type}","frame":${frame},"at":${atMs}}`);
      separator = ',';
    }
    write(']}');
  }
  write(']}');
}

function* call(frame: number, startMs: number, endMs: number, inner: Iterable<FrameEvent> = []): Generator<FrameEvent> {
  yield ['O', frame, startMs];
  yield* inner;
  yield ['C', frame, endMs];
}

const jobNames = (steps: number): string[] => [
  'App!Shop.Program.Run()',
  ...Array.from({ length: steps }, (_, step) => `App!Shop.Job.Step${step}()`),
];

/** Two methods that call each other, with own time and a leaf call at every level. */
function recursion(write: Write, depth: number): void {
  const names = ['Program.Main', 'Tree.Visit', 'Tree.Accept', 'Tree.Leaf'].map((name) => `App!Shop.${name}()`);
  const levels = depth - 2;
  function* descent(): Generator<FrameEvent> {
    for (let level = 0; level < levels; level++) {
      yield ['O', 1 + (level % 2), 2 * level];
      yield* call(3, 2 * level + 1, 2 * level + 2);
    }
    for (let level = levels - 1; level >= 0; level--) yield ['C', 1 + (level % 2), 2 * levels];
  }
  writeSpeedscope(write, names, [{ endMs: 2 * depth, events: call(0, 0, 2 * levels, descent()) }]);
}

/** Threads that live for 10 ms each. */
function threads(write: Write, count: number): void {
  const threadAt = (startMs: number): Thread => ({
    endMs: startMs + 10,
    events: call(0, startMs, startMs + 10, call(1 + (startMs % 50), startMs, startMs + 5)),
  });
  writeSpeedscope(
    write,
    jobNames(50),
    Array.from({ length: count }, (_, index) => threadAt(index)),
  );
}

/** Collapsed stacks in which one method calls all the others, a hundred to an assembly. */
function functions(write: Write, count: number): void {
  const assemblies = Math.max(1, Math.floor(count / 100));
  for (let index = 0; index < count; index++) {
    const type = `Asm${index % assemblies}!Shop.N${index % 5000}.Type${Math.floor(index / 10)}`;
    write(`App!Shop.Program.Main();${type}.Method${index}(int32,class System.String) ${1 + (index % 97)}\n`);
  }
}

/** Eight threads, each with this many samples across an hour. */
function hour(write: Write, samples: number): void {
  const endMs = 3_600_000;
  const periodMs = endMs / samples;
  function* steps(thread: number): Generator<FrameEvent> {
    for (let index = 0; index < samples; index++)
      yield* call(1 + ((index * 7 + thread) % 500), index * periodMs, (index + 1) * periodMs);
  }
  const eight = Array.from({ length: 8 }, (_, thread) => ({ endMs, events: call(0, 0, endMs, steps(thread)) }));
  writeSpeedscope(write, jobNames(500), eight);
}

/** Profiles that are extreme in one direction each. */
export const oddShapes: Record<string, (write: Write, size: number) => void> = { recursion, threads, functions, hour };
