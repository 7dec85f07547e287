import { keepRows, RowsBuilder } from '../../model/builders.ts';
import { SampleType, type Samples } from '../../model/dataset.ts';
import type { SampleLine } from './sample-line.ts';

const clockEvent = /^(cpu|task)[-_]clock(\/.*\/)?$/;
const cycleEvent = /^(cpu-|cpu\w*\/)?cycles\/?$/;
/** No clock is sampled more often, so a smaller period is not in nanoseconds. */
const leastPeriodNs = 10_000;
const isSample = 0x80;

/** Makes thread time of a clock's samples and of context switches. Samples of cycles have no time, and count as one each. */
export class TimeRows {
  unendedWaits = 0;
  /** Until the end, a row's `count` holds its sample type, and `isSample`. */
  private readonly rows = new RowsBuilder();
  private readonly waiting = new Map<string, { thread: number; node: number; atMs: number; type: number }>();
  private source?: string;
  private hasPeriods = true;

  /** False if the event should be a metric of its own. */
  add({ event, period = 0, threadId, command, rest }: SampleLine, thread: number, node: number, atMs: number): boolean {
    const isIdle = command.startsWith('swapper');
    if (this.waiting.delete(threadId)) this.unendedWaits++;
    if (event === 'sched:sched_switch') {
      const [, state, nextId] =
        / (?:prev_state=)?(\S+) ==> .*(?:next_pid=|:)(\d+) (?:next_prio|\[)/.exec(rest.slice(0, 400)) ?? [];
      if (!state || !nextId) return false;
      const wait = this.waiting.get(nextId);
      if (wait) this.rows.add(wait.thread, wait.node, wait.atMs, atMs - wait.atMs, wait.type);
      this.waiting.delete(nextId);
      if (!isIdle)
        this.waiting.set(threadId, {
          thread,
          node,
          atMs,
          type: state.startsWith('R') ? SampleType.preempted : SampleType.offCpu,
        });
      return true;
    }
    // A processor with two kinds of core has an event of cycles for each.
    const source = clockEvent.test(event) ? event : cycleEvent.test(event) ? 'cycles' : undefined;
    if (!source || source !== (this.source ??= source)) return false;
    this.hasPeriods &&= source !== 'cycles' && period >= leastPeriodNs;
    this.rows.add(thread, node, atMs, period / 1e6, (isIdle ? SampleType.offCpu : SampleType.onCpu) | isSample);
    return source !== 'cycles';
  }

  /** Where samples have no time, waits cannot be added to them, and are given apart. */
  finish(): { rows: Samples; unit: 'milliseconds' | 'samples'; waits?: Samples } {
    const { count: flags = new Uint32Array(), ...columns } = this.rows.samples(this.rows.size, {
      times: true,
      counts: true,
    });
    const all = {
      ...columns,
      sampleType: Uint8Array.from(flags, (each) => each & ~isSample),
      count: flags.map((each) => Number(each >= isSample)),
    };
    if (this.hasPeriods) return { rows: all, unit: 'milliseconds' };
    const [samples, waits] = [1, 0].map((count) => keepRows(all, (row) => all.count[row] === count));
    samples.weight.fill(1);
    waits.count?.fill(1);
    return { rows: samples, unit: 'samples', waits: waits.node.length ? waits : undefined };
  }
}
