import { join } from 'node:path';
import { defaultQuery } from '../contract/query.ts';
import { runQuery } from '../queries/run.ts';
import { callsProgram, startCalls } from './calls.ts';
import { whileRecording } from './orders/while-recording.ts';
import { tempFolder } from './programs.ts';
import { openProfile } from './recordings.ts';

/** Records one of helper-dotnet/Cases.Requests/Scenarios.cs, with its own clients or with `load`. */
export async function recordScenario(name: string, load?: (address: string) => Promise<unknown>) {
  const file = join(tempFolder(), `${name}.nettrace`);
  const service = await startCalls([...callsProgram, '--scenario', name]);
  const work = load ? () => load(service.address) : service.visit;
  const flags = ['--requests', '--every-event'];
  await whileRecording({ recorder: 'dotflame', flags }, service.pid, file, work).finally(service.end);
  const dataset = await openProfile(file);
  const page = { offset: 0, limit: 100 };
  const { routes } = runQuery('requests', [dataset], defaultQuery, page);
  return {
    file,
    dataset,
    routes,
    route: (route: string) => routes.find((each) => each.name === route),
    details: (request: string) => runQuery('requests/route', [dataset], { ...defaultQuery, request }, page),
    waterfall: (request: string) => runQuery('requests/waterfall', [dataset], { ...defaultQuery, request }, page),
  };
}

export type Scenario = Awaited<ReturnType<typeof recordScenario>>;
