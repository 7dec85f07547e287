/** The first line of a sample. Which of its fields are there depends on `perf script -F`. */
export interface SampleLine {
  command: string;
  /** Absent by default. */
  processId?: string;
  threadId: string;
  timeMs: number;
  period?: number;
  /** Without modifiers such as `:ppp`. */
  event: string;
  rest: string;
}

const pattern =
  /^(?:(\S(?:.{0,98}?\S)??)\s+)??(?:(-?\d+)\/)?(-?\d+)\s+(?:\[\d+\]\s+)?(?:[KUHGgMESp]{1,4}\s+)?(\d{1,12}\.\d+):\s+(?:(\d{1,19})\s+)?(\S+):(?:\s+|$)/;

export function parseSampleLine(text: string): SampleLine | undefined {
  const line = text.trimStart();
  const match = pattern.exec(line.slice(0, 400));
  if (!match) return undefined;
  const [head, command = '', processId, threadId, seconds, period, event] = match;
  return {
    command,
    processId,
    threadId,
    timeMs: 1000 * Number(seconds),
    period: period ? Number(period) : undefined,
    event: event.replace(/:[ukhpPGHSDIWe]+$|(?<=\/)[ukhpPGHSDIWe]+$/, ''),
    rest: line.slice(head.length),
  };
}
