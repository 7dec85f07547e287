import type { Format } from '../format.ts';
import { startsLikeJson } from '../text/sniff-json.ts';

/** An archive's list sniffs thousands of files. */
const mostLines = 500;

const endsInCount = (line: string): boolean => /[^;=,\s][ \t]+-?\d+(\.\d+)?([eE][+-]?\d+)?$/.test(line.slice(-64));
const startsLikeLog = (line: string): boolean => /^\[?(\d{1,4}[-/.]\d\d?[-/.]\d|(\w{3} +\d+ )?\d\d:\d\d)/.test(line);

function isCollapsed(text: string, isPartial: boolean): boolean {
  // eslint-disable-next-line no-control-regex -- control characters are what marks a binary file
  if (/[\0-\x08\x0e-\x19]/.test(text)) return false;
  const lines = text.split(/[\r\n]+/, mostLines).map((line) => line.trim());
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

export const collapsed: Format = {
  id: 'collapsed',
  label: 'collapsed-stack',
  extensions: ['folded', 'collapsed'],
  sniff: ({ text, isPartial }) => !startsLikeJson(text) && isCollapsed(text, isPartial),
  reader: async () => (await import('./reader.ts')).readCollapsed,
};
