import { execa } from 'execa';
import { readdirSync, readFileSync } from 'node:fs';
import { helperCommand } from '../platform/dotnet.ts';
import type { MeterSettings } from './counter-list.ts';

/** What other monitoring tools have turned on in a program. A runtime has one of each, so asking for another would change theirs. */
export interface OtherTools {
  /** The interval of each provider's EventCounters, by its name in lower case. */
  counterSeconds: Partial<Record<string, number>>;
  /** One is connected, but what it asked for could not be read. */
  isUnknown?: boolean;
  usesBridge: boolean;
  hasTracer: boolean;
  meters?: MeterSettings | null;
}

export const noOtherTools: OtherTools = { counterSeconds: {}, usesBridge: false, hasTracer: false };

const tracers =
  /\/(OpenTelemetry|Microsoft\.ApplicationInsights|Datadog\.Trace|Elastic\.Apm|NewRelic\.Agent\.Core)\.dll$/m;

function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

/** Linux tells this much to anybody. A runtime has a thread for its port and one for each session, dotflame's watches among them. */
function guessFromProc(pid: number, idleWatches: number): OtherTools {
  const count = (folder: string, test: (id: string) => boolean): number =>
    readProc(`${pid}/comm`) ? readdirSync(`/proc/${folder}`).filter(test).length : 0;
  const threads = count(`${pid}/task`, (id) => readProc(`${pid}/task/${id}/comm`) === '.NET EventPipe\n');
  const watches = count('', (id) => readProc(`${id}/cmdline`).endsWith(`dotflame-helper.dll\0watch\0${pid}\0`));
  const isUnknown = threads > 1 + Math.max(0, watches - idleWatches);
  return { counterSeconds: {}, isUnknown, usesBridge: isUnknown, hasTracer: tracers.test(readProc(`${pid}/maps`)) };
}

/** A watch that asks has not begun its session yet. */
export async function findOtherTools(pid: number, idleWatches = 0): Promise<OtherTools> {
  const [dotnet, helper] = helperCommand();
  const options = { reject: false, windowsHide: true, stdin: 'ignore', timeout: 10_000 } as const;
  const { stdout } = await execa(dotnet, [helper, 'tools', String(pid)], options);
  const line = stdout.split('\n').find((each) => each.startsWith('{"tools"'));
  return line ? (JSON.parse(line) as { tools: OtherTools }).tools : guessFromProc(pid, idleWatches);
}
