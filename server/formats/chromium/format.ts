import type { Format } from '../format.ts';
import { startsLikeJsonObject } from '../text/sniff-json.ts';

function isTraceEventJson(text: string): boolean {
  if (/^\s*\[\s*\{/.test(text)) return /"ph"\s*:\s*"\w"/.test(text) && /"(ts|pid)"\s*:/.test(text);
  if (!startsLikeJsonObject(text)) return false;
  if (/"traceEvents"\s*:\s*\[|"stackFrames"\s*:\s*\{\s*"[^"]{1,99}"\s*:\s*\{/.test(text)) return true;
  return /"samples"\s*:\s*\[\s*\{/.test(text) && /"sf"\s*:/.test(text);
}

export const chromium: Format = {
  id: 'chromium',
  label: 'Chromium',
  extensions: ['chromium.json'],
  sniff: ({ text }) => isTraceEventJson(text),
  reader: async () => (await import('./reader.ts')).readChromium,
};
