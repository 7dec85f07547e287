import type { Format } from '../format.ts';
import { startsLikeJsonObject } from '../text/sniff-json.ts';

function isSpeedscope(text: string): boolean {
  if (!startsLikeJsonObject(text) || /"traceEvents"\s*:\s*\[/.test(text)) return false;
  if (/"\$schema"\s*:\s*"[^"]{0,99}speedscope|"shared"\s*:\s*\{\s*"frames"\s*:\s*\[/.test(text)) return true;
  const profileContent = /"type"\s*:\s*"(evented|sampled|O)"|"samples"\s*:\s*\[\s*\[|"weights"\s*:\s*\[/;
  return /"profiles"\s*:\s*\[\s*\{/.test(text) && profileContent.test(text);
}

export const speedscope: Format = {
  id: 'speedscope',
  label: 'speedscope',
  extensions: ['speedscope.json'],
  sniff: ({ text }) => isSpeedscope(text),
  reader: async () => (await import('./reader.ts')).readSpeedscope,
};
