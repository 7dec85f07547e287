import { execa } from 'execa';
import { statSync } from 'node:fs';
import { formatCount } from '../../server/contract/format.ts';
import { toolDll } from '../../server/testing/dotnet-tools.ts';
import { dotflameJson, dotnet } from '../../server/testing/programs.ts';
import { dumpOf, heapOf, sizeOf } from './inputs.ts';
import { coldTop, describeCost, measure, medianCosts, report, times } from './measure.ts';

const shapes = [
  ['Orders in a dictionary and a linked list', 'large-heap', 10_000_000],
  ['One chain', 'long-chain', 10_000_000],
] as const;

/** Cold `dotflame heap`, which finds dominators and paths, beside the plain table of `dotnet-gcdump report`. */
export async function heapBesideDotnetGcdump(runs: number): Promise<void> {
  const peer = ['--roll-forward', 'Major', await toolDll('dotnet-gcdump'), 'report'];
  for (const [name, scenario, wanted] of shapes) {
    const [smaller, larger] = [await heapOf(scenario, wanted / 10), await heapOf(scenario, wanted)];
    const { objects } = await dotflameJson('heap', larger, '--json');
    const [few, many, theirs] = await medianCosts(
      runs,
      () => coldTop(smaller, 'heap'),
      () => coldTop(larger, 'heap'),
      () => measure(() => execa(dotnet, [...peer, larger])),
    );
    const [work, ours] = [`${name}, ${formatCount(objects)} objects`, describeCost(many)];
    const [ratio, bytesEach, tenfold] = [
      many.timeMs / theirs.timeMs,
      many.peakBytes / objects,
      many.timeMs / few.timeMs,
    ];
    report(work, ours, `dotnet-gcdump report: ${describeCost(theirs)}`, `${times(ratio)} the time`, ratio <= 1);
    report(`${work}: memory`, ours, '', `${bytesEach.toFixed(0)} bytes an object`, bytesEach < 100);
    report(`${work}: a tenth of them`, ours, describeCost(few), `${times(tenfold)} the time`, tenfold <= 12);
  }
}

/** The same for a dump, with its fields and stacks, beside the plain table of `dumpheap -stat`. */
export async function dumpBesideDotnetDump(runs: number): Promise<void> {
  const [smaller, larger] = [await dumpOf(1_000_000), await dumpOf(10_000_000)];
  const peer = ['--roll-forward', 'Major', await toolDll('dotnet-dump'), 'analyze', larger];
  const [few, many, theirs] = await medianCosts(
    runs,
    () => coldTop(smaller, 'heap'),
    () => coldTop(larger, 'heap'),
    () => measure(() => execa(dotnet, [...peer, '-c', 'dumpheap -stat', '-c', 'exit'], { stdin: 'ignore' })),
  );
  const { objects } = await dotflameJson('heap', larger, '--json');
  const [work, ours] = [`A dump of ${formatCount(objects)} objects`, describeCost(many)];
  const [ratio, tenfold] = [many.timeMs / theirs.timeMs, many.timeMs / few.timeMs];
  const ofFile = many.peakBytes / statSync(larger).size;
  report(work, ours, `dumpheap -stat: ${describeCost(theirs)}`, `${times(ratio)} the time`, ratio <= 1);
  report(`${work}: memory`, ours, `the file: ${sizeOf(larger)}`, `${times(ofFile)} the size`, ofFile < 1);
  report(`${work}: a tenth of them`, ours, describeCost(few), `${times(tenfold)} the time`, tenfold <= 12);
}
