import { expect, test } from 'vitest';
import { judgeThreads } from './thread-waits.ts';

test.each([
  ['Microsoft.Extensions.Hosting.Abstractions!Microsoft.Extensions.Hosting.Host.WaitForShutdownAsync()', 'idle'],
  ['Shop!Shop.Worker.ReportAsync()', 'task'],
])('an async Main that stands in %s has the state %s', (frame, state) => {
  const frames = ['System.Private.CoreLib!System.Threading.Monitor.Wait(int32)', 'Shop!Program.<Main>(string[])'];
  const { threads } = judgeThreads({
    threads: [{ id: 1, name: '', frames, wait: { resource: 0, hasTimeout: false } }],
    awaiting: [{ count: 1, frames: [frame], awaits: '' }],
    resources: [{ kind: 'task', type: '', threads: [], chains: [0], needs: 'unknown' }],
  });
  expect(threads[0].state).toBe(state);
});
