import { decodeUtf16, detectEncoding } from './encoding.ts';

export type TextFormat = 'speedscope' | 'chromium' | 'collapsed';

export const headBytes = 65_536;

/** Tells the format from a file's first 64 KiB, or from all of a shorter file. */
export function detectTextFormat(head: Buffer): TextFormat | undefined {
  const encoding = detectEncoding(head);
  const body = head.subarray(encoding.markBytes, headBytes);
  const text = encoding.name === 'utf-8' ? body.toString('latin1') : decodeUtf16(body, encoding);
  if (/^\s*(\{\s*"|\[\s*\{)/.test(text)) return detectJson(text.trimStart());
  return isCollapsed(text, head.length >= headBytes) ? 'collapsed' : undefined;
}

function detectJson(text: string): TextFormat | undefined {
  if (text.startsWith('[')) return /"ph"\s*:\s*"\w"/.test(text) && /"(ts|pid)"\s*:/.test(text) ? 'chromium' : undefined;
  if (/^\{\s*"snapshot"\s*:/.test(text)) return undefined;
  if (/"traceEvents"\s*:\s*\[/.test(text)) return 'chromium';
  if (/"\$schema"\s*:\s*"[^"]{0,99}speedscope|"shared"\s*:\s*\{\s*"frames"\s*:\s*\[/.test(text)) return 'speedscope';
  const profileContent = /"type"\s*:\s*"(evented|sampled|O)"|"samples"\s*:\s*\[\s*\[|"weights"\s*:\s*\[/;
  if (/"profiles"\s*:\s*\[\s*\{/.test(text) && profileContent.test(text)) return 'speedscope';
  if (/"stackFrames"\s*:\s*\{\s*"[^"]{1,99}"\s*:\s*\{/.test(text)) return 'chromium';
  return /"samples"\s*:\s*\[\s*\{/.test(text) && /"sf"\s*:/.test(text) ? 'chromium' : undefined;
}

const endsInCount = (line: string): boolean => /[^;=,\s][ \t]+\d+(\.\d+)?([eE][+-]?\d+)?$/.test(line.slice(-64));
const startsLikeLog = (line: string): boolean => /^\[?(\d{1,4}[-/.]\d\d?[-/.]\d|(\w{3} +\d+ )?\d\d:\d\d)/.test(line);

function isCollapsed(text: string, isPartial: boolean): boolean {
  // eslint-disable-next-line no-control-regex -- control characters are what marks a binary file
  if (/[\0-\x08\x0e-\x19]/.test(text)) return false;
  const lines = text.split(/[\r\n]/).map((line) => line.trim());
  const last = lines.at(-1) as string;
  if (isPartial || !endsInCount(last)) lines.pop();
  const content = lines.filter((line) => line !== '' && !/^(#|\/\/)/.test(line));
  if (content.length === 0) return isPartial && isStartOfDeepStack(last);

  const stacks = content.filter((line) => endsInCount(line) && !startsLikeLog(line));
  if (stacks.length < content.length * 0.7) return false;
  const widths = new Set(content.map((line) => line.split(';').length));
  const isTableWithHeader = widths.size === 1 && !endsInCount(content[0]);
  // Prose and code put a space after a semicolon.
  const nested = stacks.filter((line) => /[^;];[^;\s]/.test(line)).length;
  return !isTableWithHeader && (nested * 10 >= stacks.length || (isPartial && isStartOfDeepStack(last)));
}

function isStartOfDeepStack(line: string): boolean {
  const frames = line.split(';').slice(0, -1);
  const unlikeNames = frames.filter((frame) => /^$|^[\s\d]|[{}="]|&\w+$/.test(frame));
  return frames.length >= 16 && unlikeNames.length * 10 < frames.length;
}
