import { execa } from 'execa';
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { interpret } from '../analysis/derive/interpret.ts';
import { Cache } from '../library/cache.ts';
import { Decodes } from '../library/decodes.ts';
import { inspect } from '../library/snapshot.ts';
import { loadDataset } from '../library/stored-dataset.ts';
import { dotnet, tempFolder, workloadDll } from './programs.ts';

const sampler = 'Microsoft-DotNETCore-SampleProfiler:0:4';

export const providers = {
  sampler,
  /** GC, loader, JIT, contention, exceptions and thread pool. */
  common: `${sampler},Microsoft-Windows-DotNETRuntime:0x1C019:4`,
  /** Also allocations, JIT times, wait handles and counters. */
  everything: `${sampler},Microsoft-Windows-DotNETRuntime:0x4000001C019:5,System.Runtime:0:1:EventCounterIntervalSec=1`,
  noSamples: 'Microsoft-Windows-DotNETRuntime:0x1:5',
};

/** Has the runtime itself record the Workload. */
export async function recordWorkload(
  file: string,
  workloadArguments: string[],
  config = providers.common,
  dll = workloadDll,
) {
  const env = { DOTNET_EnableEventPipe: '1', DOTNET_EventPipeOutputPath: file, DOTNET_EventPipeConfig: config };
  await execa(dotnet, [dll, ...workloadArguments], { env });
  return file;
}

/** Unpacks one of recordings/. What a live recording shows depends on how busy the machine is. */
export function committedRecording(name: string, folder = tempFolder()) {
  const file = join(folder, `${basename(name)}.nettrace`);
  writeFileSync(file, gunzipSync(readFileSync(join(import.meta.dirname, 'recordings', `${name}.nettrace.gz`))));
  return file;
}

const decodes = new Decodes(new Cache(tempFolder()));

/** Through the real decoder. */
export async function openProfile(file: string) {
  return decodes.withEntries(await inspect(file, basename(file)), ([entry]) => interpret(loadDataset(entry)));
}
