import { expect, test } from 'vitest';
import { ask, drawProfile, graphAsText } from '../../../testing/drawn-profile.ts';
import { buildGraph } from '../../select/tree/graph.ts';
import { collectWarnings } from './warnings.ts';

const messages = (text: string, stackCap?: number) =>
  collectWarnings(drawProfile(text, { stackCap })).map(({ message }) => message);

test('a sound profile has no warning', () => {
  expect(messages('Main;A;B 500\nMain 500', 3)).toEqual([]);
});

test.each([
  ['a few unnamed frames', 'Main;[unnamed frame] 50\nMain 950'],
  [
    "the framework's own call into native code",
    'System.Net.Sockets!System.Net.Poller.Run;[unnamed frame] 500\nMain 500',
  ],
  ['a few truncated stacks', 'Walk;Walk;Leaf 10\nMain 990'],
])('%s could change no conclusion, and gives no warning', (_, stacks) => {
  expect(messages(stacks, 3)).toEqual([]);
});

test('each warning gives its size', () => {
  expect(messages('Main;[unnamed frame] 250\nMain 750')).toEqual([
    expect.stringMatching(/^25\.0% of the running time is in unnamed frames/),
  ]);
  expect(messages('Main 25')).toEqual([expect.stringMatching(/only 25 samples.*±20 percentage points/)]);
  expect(messages('Walk;Walk;Leaf 400\nMain 600', 3)).toEqual([expect.stringMatching(/^40\.0% .* 3-frame cap/)]);
});

test('stacks at the cap are gathered under one marked root', () => {
  const profile = drawProfile('Walk;Walk;Leaf 4\nVisit;Walk;Leaf 2\nMain 1', { stackCap: 3 });
  expect(graphAsText(buildGraph(...ask(profile))).filter((line) => !line.startsWith('      '))).toEqual([
    '(all) 7',
    '  [stacks cut at the frame cap] 6',
    '    Walk 4',
    '    Visit 2',
    '  Main 1 (1 own)',
  ]);
});
