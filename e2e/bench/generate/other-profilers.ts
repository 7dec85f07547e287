import { writeFileSync } from 'node:fs';
import { Profile, StringTable } from 'pprof-format';
import { EtlWriter } from '../../../server/testing/etl.ts';
import { Random } from './random.ts';
import { writeText } from './write-text.ts';

const methodCount = 2000;
const methods = Array.from({ length: methodCount }, (_, method) => method);

/** Innermost first. Stacks share their outer frames, as a program's do. */
function* stacks(count: number): Generator<[stack: number[], index: number]> {
  const random = new Random(1);
  for (let index = 0; index < count; index++)
    yield [
      Array.from(
        { length: 8 + random.below(12) },
        (_, depth) => 100 * depth + random.zipf(depth < 8 ? 1 : 4),
      ).reverse(),
      index,
    ];
}

function writeEtl(file: string, count: number): void {
  const trace = new EtlWriter().process(10, 'Shop.exe', 11).module(10, 1, 'Shop.dll');
  for (const method of methods) trace.method(10, 1, 256 * (method + 1), `Shop.Step::Run${method}()`);
  for (const [stack, atMs] of stacks(count)) {
    const addresses = stack.map((method) => 256 * (method + 1) + 8);
    trace.sample(atMs, 11, addresses[0]).stack(atMs, 10, 11, ...addresses);
  }
  writeFileSync(file, trace.toBuffer());
}

function writePprof(file: string, count: number): void {
  const strings = new StringTable();
  const profile = new Profile({
    sampleType: [{ type: strings.dedup('cpu'), unit: strings.dedup('nanoseconds') }],
    function: methods.map((method) => ({ id: method + 1, name: strings.dedup(`Shop!Step.Run${method}`) })),
    location: methods.map((method) => ({ id: method + 1, line: [{ functionId: method + 1 }] })),
    sample: Array.from(stacks(count), ([stack]) => ({ locationId: stack.map((method) => method + 1), value: [1e6] })),
    stringTable: strings,
  });
  writeFileSync(file, profile.encode());
}

const textOf =
  (spell: (stack: number[], index: number) => string, head = '', tail = '') =>
  (file: string, count: number): void =>
    writeText(file, (write) => {
      write(head);
      for (const [stack, index] of stacks(count)) write(spell(stack, index));
      write(tail);
    });

/** Each writes a file of that many samples, functions or threads. */
export const otherProfilers: Record<string, (file: string, count: number) => void> = {
  etl: writeEtl,
  pprof: writePprof,
  perf: textOf(
    (stack, index) =>
      `Shop 10 ${(index / 1000).toFixed(6)}: 1000000 cpu-clock:\n${stack.map((method) => `\t7f${method} void [Shop] Shop.Step::Run${method}()[OptimizedTier1]+0x8 (/tmp/perf-10.map)\n`).join('')}\n`,
  ),
  reporter: textOf(
    (stack, index) =>
      `<Function FQN="Shop.Step.Leaf${index}" TotalTime="2" OwnTime="1"><Instance CallStack="Run${stack.toReversed().join('/Run')}/Leaf${index}" TotalTime="2" OwnTime="1" /></Function>\n`,
    '<Report>\n',
    '</Report>\n',
  ),
  'dotnet-stack': textOf(
    (stack, index) =>
      `Thread (0x${index.toString(16)}):\n${stack.map((method) => `  Shop!Shop.Step.Run${method}()\n`).join('')}\n`,
  ),
};
