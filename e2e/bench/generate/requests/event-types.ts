import { pack } from '../serialized.ts';
import type { EventType } from './trace-writer.ts';

// These are System.TypeCode, but for the array.
const [object, byte, int, guid, text, array] = [1, 6, 9, 17, 18, 19];

const fieldsOf = (fields: Record<string, number>): Buffer =>
  pack(Object.keys(fields).length, ...Object.entries(fields).map(([name, code]) => pack(code, name)));

const from =
  (provider: string) =>
  (id: number, name = '', fields: Record<string, number> = {}): EventType => ({
    provider,
    id,
    name,
    fields: fieldsOf(fields),
  });

/** Only the second form of metadata, which follows an empty first one under the tag 2, can describe an array. */
function bridged(id: number, name: string): EventType {
  const sized = (...parts: Parameters<typeof pack>): Buffer => pack(4 + pack(...parts).length, ...parts);
  const pairs = sized('Arguments', array, object, 2, sized('Key', text), sized('Value', text));
  const fields = pack(3, sized('SourceName', text), sized('EventName', text), pairs);
  return {
    provider: 'Microsoft-Diagnostics-DiagnosticSource',
    id,
    name,
    fields: pack(0, fields.length, Buffer.of(2), fields),
  };
}

const rundown = from('Microsoft-Windows-DotNETRuntimeRundown');
const tasks = from('System.Threading.Tasks.TplEventSource');
const hosting = from('Microsoft.AspNetCore.Hosting');
const http = from('System.Net.Http');
const task = { OriginatingTaskSchedulerID: int, OriginatingTaskID: int, TaskID: int };
const address = { scheme: text, host: text, port: int, pathAndQuery: text };

/** What `dotflame record --requests` gets from .NET 10 for a service that uses HttpClient and EF Core. */
export const eventTypes = {
  sample: from('Microsoft-DotNETCore-SampleProfiler')(0),
  method: rundown(144),
  module: rundown(154),
  rundownEnd: rundown(146),
  waitBegin: tasks(10, 'TaskWaitBegin', { ...task, Behavior: int, ContinueWithTaskID: int }),
  waitEnd: tasks(11, 'TaskWaitEnd', task),
  workBegin: tasks(17, 'TraceSynchronousWorkBegin', { TaskID: int, Work: int }),
  setActivity: tasks(25, 'SetActivityId', { NewId: guid }),
  requestStart: hosting(3, 'RequestStart', { method: text, path: text }),
  requestStop: hosting(4, 'RequestStop'),
  httpStart: http(1, 'RequestStart', { ...address, versionMajor: byte, versionMinor: byte, versionPolicy: int }),
  httpStop: http(2, 'RequestStop', { statusCode: int }),
  bridged: bridged(22, 'Event'),
  commandStart: bridged(23, 'Activity2Start'),
  commandStop: bridged(24, 'Activity2Stop'),
};

export const bridgedPayload = (source: string, name: string, values: Record<string, string>): Buffer =>
  pack([source, name].join('\0'), Buffer.of(Object.keys(values).length, 0), Object.entries(values).flat().join('\0'));
