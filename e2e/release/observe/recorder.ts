import { spawn } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { dotflame, dotflameJson, dotnet, tempFolder, workloadDll } from '../../../server/testing/programs.ts';
import type { Facts } from '../release.ts';
import { answerFacts, send, withServer } from './http.ts';
import { jsonFacts } from './json.ts';

async function until<Result>(ask: () => Promise<Result>, isReady: (result: Result) => boolean): Promise<Result> {
  for (const giveUpAt = Date.now() + 60_000; ; await setTimeout(200)) {
    const result = await ask();
    if (isReady(result) || Date.now() > giveUpAt) return result;
  }
}

/** What lies deeper depends on what the program was doing. */
const outerFacts = (json: unknown): string[] => jsonFacts(json).filter((fact) => /^\$(\.\w+)?:/.test(fact));

/** The answers that need a running .NET program. */
export function observeRecorder(): Promise<Facts> {
  const workload = spawn(dotnet, [workloadDll, 'healthy', '--seconds', '170'], { stdio: 'ignore' });
  const { pid } = workload;
  return withServer([tempFolder()], async (server) => {
    const listed = await until<{ pid: number }[]>(
      () => dotflameJson('ps', '--json'),
      (processes) => processes.some((each) => each.pid === pid),
    );
    const processes = await answerFacts(await send(server, 'GET /api/processes'));
    const body = JSON.stringify({ pid, preset: 'samples', durationMs: 1000 });
    const headers = { 'content-type': 'application/json' };
    const started = await answerFacts(await send(server, 'POST /api/recording', { body, headers }));
    const ended = await until(
      () => server.get('api/recording'),
      ({ recording }) => !recording || !!recording.outcome,
    );
    const monitored = await dotflame(['monitor', '-p', String(pid), '--duration', '3s', '--json']);
    return {
      'monitor --json': monitored.stdout
        .split('\n')
        .filter(Boolean)
        .flatMap((line) => outerFacts(JSON.parse(line))),
      'stacks --json': outerFacts(await dotflameJson('stacks', '-p', String(pid), '--json')),
      'ps --json': jsonFacts(listed),
      'GET /api/processes': processes,
      'POST /api/recording': started,
      'GET /api/recording': jsonFacts(ended),
      'POST /api/recording/stop': await answerFacts(await send(server, 'POST /api/recording/stop')),
    };
  }).finally(() => workload.kill());
}
