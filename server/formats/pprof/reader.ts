import { pprofMark } from '../../contract/export-formats.ts';
import type { Problem } from '../../contract/schemas/basics.ts';
import type { Description } from '../../contract/schemas/summary.ts';
import { RowsBuilder } from '../../model/builders.ts';
import { SampleType as State, type Dataset, type Metric, type Samples, type Thread } from '../../model/dataset.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import { describeTimeMetric } from '../../model/time-metric.ts';
import { counted, damaged, truncatedBefore } from '../text/problems.ts';
import type { TextWindow } from '../text/text-window.ts';
import { Frames } from './frames.ts';
import { describeSampleType, type SampleType } from './sample-types.ts';
import { forEachField, Tables } from './tables.ts';
import { ProfileField, type Fields } from './wire.ts';

/** Reads the file twice, since the samples may come before the tables that they refer to. */
export function readPprof({ input }: TextWindow, stillWorking: () => void): Dataset {
  const tables = new Tables();
  forEachField(input, (field) => tables.add(field), stillWorking);
  if (!tables.sampleTypes.length) throw truncatedBefore('its sample types');
  const reader = new SampleReader(tables);
  forEachField(input, (field) => field.number === ProfileField.sample && reader.add(field), stillWorking);
  return reader.finish();
}

class SampleReader {
  private readonly isOwnExport: boolean;
  private readonly frames: Frames;
  /** Until the end, a row's `start` holds its line frame and its `count` its set of labels. */
  private readonly metrics: (SampleType & { rows: RowsBuilder })[] = [];
  private readonly threads = new Map<string, Thread & { index: number }>();
  private readonly tagSets = new Map<string, number>();
  private negativeCount = 0;
  private valueCount = 0;

  constructor(private readonly tables: Tables) {
    this.isOwnExport = tables.comments.some((comment) => tables.text(comment) === pprofMark);
    this.frames = new Frames(tables, this.isOwnExport);
    for (const { type, unit } of tables.sampleTypes)
      this.metrics.push({
        ...describeSampleType(tables.text(type), tables.text(unit), this.metrics),
        rows: new RowsBuilder(),
      });
  }

  add(sample: Fields): void {
    const [locations, values]: number[][] = [[], []];
    const labels: number[][] = [];
    for (const field = sample.inner(); field.next();) {
      if (field.number === 1) field.addNumbersTo(locations, limits.depth);
      else if (field.number === 2) field.addNumbersTo(values, limits.metrics);
      else if (field.number === 3) checkLimit(labels.push(field.numbers()), limits.labels);
    }
    if (values.length !== this.metrics.length) throw damaged('a sample does not have a value of each type');
    checkLimit((this.valueCount += values.length), limits.sampleValues);
    if (values.some((value) => value < 0)) this.negativeCount++;
    if (!values.some((value) => value > 0)) return;
    const [node, lineFrame] = this.frames.addStack(locations);
    const [thread, tagSet] = this.readLabels(labels);
    this.metrics.forEach(
      ({ rows, scale }, type) => values[type] > 0 && rows.add(thread, node, lineFrame, values[type] * scale, tagSet),
    );
  }

  finish(): Dataset {
    const tagSets = [...this.tagSets.keys()].map((key) => JSON.parse(key) as string[]);
    const metrics = this.metrics.map(({ info, rows }): Metric => {
      const { startMs = [], count = [], ...columns } = rows.samples(rows.size, { times: true, counts: true });
      return { info, rows: { ...columns, lineFrame: Int32Array.from(startMs), tagSet: Int32Array.from(count) } };
    });
    const stacks = this.frames.finish(metrics.map(({ rows }) => rows.node));
    const [time, timeLabel] = this.chooseTime(metrics);
    const { timeNanos, durationNanos } = this.tables;
    const description: Description = {
      format: 'pprof',
      payloadType: 'sampling',
      timeUnit: 'milliseconds',
      counts: 'none',
      timeLabel,
      startedAt: timeNanos > 0 ? new Date(timeNanos / 1e6).toISOString() : undefined,
      durationMs: durationNanos > 0 ? durationNanos / 1e6 : undefined,
    };
    return {
      description,
      ...stacks,
      threads: [...this.threads.values()].map(({ id, name }) => ({ id, name })),
      tagSets,
      metrics: [{ info: describeTimeMetric(description), rows: time }, ...metrics],
      warnings: this.listWarnings(),
    };
  }

  /** Processor time is known to have run. In wall time the frames tell, unless an export has filtered it already. */
  private chooseTime(metrics: Metric[]): [rows: Samples, label?: string] {
    const [cpu, wall] = ['cpu', 'wall'].map(
      (alias) => metrics.find(({ info, rows }) => info.alias === alias && rows.node.length)?.rows,
    );
    if (cpu) return [{ ...cpu, sampleType: new Uint8Array(cpu.node.length).fill(State.onCpu) }];
    if (wall) return [wall, this.isOwnExport ? 'Exported time' : undefined];
    return [{ node: new Int32Array(), thread: new Int32Array(), weight: new Float64Array() }];
  }

  /** Numbers are times and ids, which differ in every sample, and an exception's message may hold private data. */
  private readLabels(labels: number[][]): [thread: number, tagSet: number] {
    const tags: string[] = [];
    let [id, name] = ['', ''];
    for (const [, keyIndex, textIndex, number] of labels) {
      const [key, text] = [this.tables.text(keyIndex), this.tables.text(textIndex)];
      // Datadog puts the runtime's number for a thread before the system's, as in `<3> [#4711]`.
      if (/^(thread[ _.]id|tid)$/.test(key)) id = /#(\d+)\]/.exec(text)?.[1] ?? (text || String(number));
      else if (/^thread[ _.]name$/.test(key)) name = text;
      else if (textIndex && !/^exception[ _]message$/.test(key)) tags.push(`${key}=${text}`);
    }
    const threadId = id || name || '1';
    if (!this.threads.has(threadId))
      this.threads.set(threadId, { id: threadId, name: name || (id ? '' : 'All threads'), index: this.threads.size });
    checkLimit(this.threads.size, limits.threads);
    const key = JSON.stringify(tags.sort());
    if (!this.tagSets.has(key)) checkLimit(this.tagSets.set(key, this.tagSets.size).size, limits.tagSets);
    return [this.threads.get(threadId)?.index ?? 0, this.tagSets.get(key) ?? 0];
  }

  private listWarnings(): Problem[] {
    const negative = `Left out the negative values of ${counted(this.negativeCount, 'sample')}; if this is a difference of two profiles, open the two and compare them.`;
    const empty = 'The profile has no samples; take one of a period in which the program worked.';
    return [
      ...(this.negativeCount ? [{ code: 'negative-values', message: negative }] : []),
      ...(this.threads.size ? [] : [{ code: 'no-samples', message: empty }]),
    ];
  }
}
