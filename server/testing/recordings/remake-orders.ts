// Records requests and awaits again: `npx tsx server/testing/recordings/remake-orders.ts [NAME...]`, after `npm test`
// has built the programs. Use an idle Linux machine. NAME.json gets the figures of the service's clients.
import { cpSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { formatBytes } from '../../contract/format.ts';
import { recordCommand } from '../cases/recorders.ts';
import { recordService, type ServiceRecipe } from '../orders/record-service.ts';
import { serviceDll, type Scenario } from '../orders/service.ts';
import type { Recording } from '../orders/while-recording.ts';
import { dotnet, examples, tempFolder, workloadDll } from '../programs.ts';
import { providers } from '../recordings.ts';
import { chosenNames, inNeutralFolder, keepJson, keepRecording } from './remake-support.ts';

interface Recipe extends Recording, Pick<ServiceRecipe, 'changes'> {
  scenario: Scenario | 'yield' | 'awaits';
  isExample?: boolean;
}

const tasks = 'System.Threading.Tasks.TplEventSource:0x83:5';
const http = 'Microsoft.AspNetCore.Hosting:0:4,System.Net.Http:0:4';

const byDotflame: Recording = { recorder: 'dotflame', flags: ['--requests'] };
const byDotnetTrace = (...more: string[]): Recording => ({
  recorder: 'dotnet-trace',
  flags: ['--providers', [providers.common, ...more].join(',')],
});

const recipes: Record<string, Recipe> = {
  'orders-service': { scenario: 'orders', ...byDotflame, isExample: true },
  'orders-service.dotnet-trace': { scenario: 'orders', ...byDotnetTrace(http, tasks) },
  'healthy-service': { scenario: 'healthy', ...byDotflame },
  'starved-service': { scenario: 'orders', ...byDotflame, changes: { 'GET /report': { clients: 60 } } },
  awaits: { scenario: 'awaits', ...byDotflame },
  'awaits.dotnet-trace': { scenario: 'awaits', ...byDotnetTrace(tasks) },
  yield: { scenario: 'yield', ...byDotflame },
  'yield.dotnet-trace': { scenario: 'yield', ...byDotnetTrace(tasks) },
};

// Enough calls for the JIT's last tier.
const warmUp = { seconds: 20 };
const load = { seconds: 4 };
// On two cores, idle workers that spin would keep the clients from reading their answers.
const env = { DOTNET_ThreadPool_UnfairSemaphoreSpinLimit: '0' };

const names = chosenNames(Object.keys(recipes));
await inNeutralFolder(async (folder) => {
  const [workload, dll] = [workloadDll, serviceDll].map((built) => {
    cpSync(dirname(built), folder, { recursive: true });
    return join(folder, basename(built));
  });
  for (const name of names) {
    const { scenario, isExample, ...recording } = recipes[name];
    const stem = join(import.meta.dirname, name);
    const destination = isExample ? join(examples, `${name}.nettrace.gz`) : `${stem}.nettrace.gz`;
    if (scenario === 'yield' || scenario === 'awaits') {
      const file = join(tempFolder(), 'x.nettrace');
      await recordCommand(recording.recorder, [dotnet, workload, scenario], file, recording.flags);
      keepRecording(file, destination);
    } else {
      const { file, client } = await recordService({ scenario, dll, ...recording, warmUp, load, env });
      keepRecording(file, destination);
      await keepJson(client, `${stem}.json`);
    }
    console.log(`${basename(destination)}: ${formatBytes(statSync(destination).size)}`);
  }
});
