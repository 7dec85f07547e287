import { appendFileSync, cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../platform/installation.ts';
import { tempFolder } from '../testing/programs.ts';
import { computeVersions, readerSources } from './source-hashes.ts';

const root = tempFolder();
for (const path of ['server', 'helper-dotnet/Recorder', ...readerSources])
  cpSync(join(packageRoot, path), join(root, path), { recursive: true, filter: (file) => !file.endsWith('testing') });

test.each([
  ['server/formats/speedscope/reader.ts', { decoder: true, analysis: true }],
  ['helper-dotnet/Readers/NetTrace/EventSink.cs', { decoder: true, analysis: false }],
  ['helper-dotnet/Recorder/Capture/ProcessList.cs', { decoder: false, analysis: false }],
  ['server/analysis/select/tree/graph.ts', { decoder: false, analysis: true }],
])('a change in %s outdates %j', async (file, outdated) => {
  const before = await computeVersions(root);
  appendFileSync(join(root, file), '\n');
  const after = await computeVersions(root);
  expect({ decoder: after.decoder !== before.decoder, analysis: after.analysis !== before.analysis }).toEqual(outdated);
});
