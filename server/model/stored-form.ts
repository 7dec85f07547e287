import type { MetricInfo } from '../contract/schemas/basics.ts';
import { checkDataset } from './check.ts';
import { makeTree, type Clocks, type Dataset, type Metric, type Samples } from './dataset.ts';
import { eventTableNames, type EventTables } from './events.ts';
import { heapTableNames, type HeapTables } from './heap.ts';
import { lineTableNames, type LineTables } from './lines.ts';
import { spanTableNames, type SpanTables } from './spans.ts';
import { describeTimeMetric } from './time-metric.ts';

const columnTypes = { i32: Int32Array, u32: Uint32Array, f64: Float64Array, u8: Uint8Array };
type ColumnType = keyof typeof columnTypes;
type Column = InstanceType<(typeof columnTypes)[ColumnType]>;

/** profile.json: everything but the numeric columns, and where in profile.bin those lie. */
export type StoredDocument = Omit<
  Dataset,
  'tree' | 'metrics' | 'clocks' | 'events' | 'heap' | 'lines' | keyof SpanTables
> & {
  /** All but the first, which `description` describes. */
  otherMetrics: MetricInfo[];
  /** By `table.column`, where a table is `nodes`, one of `clockTables`, `spans:` and a table of spans, or a metric's id. */
  columns: Record<string, { type: ColumnType; offset: number; length: number }>;
};

const clockTables = { readings: 'clocks:readings', threads: 'clocks:threads' };

export const storedFiles = { document: 'profile.json', columns: 'profile.bin' };

/** The dataset's columns are views of `binary`, not copies. */
export function fromStoredForm({ columns, otherMetrics, ...rest }: StoredDocument, binary: ArrayBuffer): Dataset {
  const tables = new Map<string, Record<string, Column>>();
  for (const [name, { type, offset, length }] of Object.entries(columns)) {
    const [table, column] = name.split(/\.(?=\w+$)/);
    tables.set(table, { ...tables.get(table), [column]: new columnTypes[type](binary, offset, length) });
  }
  const withRows = (info: MetricInfo): Metric => ({ info, rows: (tables.get(info.id) ?? {}) as unknown as Samples });
  const nodes = tables.get('nodes') as Record<string, Int32Array>;
  const dataset: Dataset = {
    ...rest,
    tree: makeTree(nodes.parent, nodes.function),
    metrics: [withRows(describeTimeMetric(rest.description)), ...otherMetrics.map(withRows)],
  };
  const [readings, threads] = [tables.get(clockTables.readings), tables.get(clockTables.threads) ?? {}];
  if (readings) dataset.clocks = { readings, threads } as unknown as Clocks;
  for (const name of spanTableNames)
    if (tables.has(`spans:${name}`)) Object.assign(dataset, { [name]: tables.get(`spans:${name}`) });
  if (rest.eventTypes) {
    const eventTables = eventTableNames.map((name) => [name, tables.get(`events:${name}`) ?? {}]);
    dataset.events = Object.fromEntries(eventTables) as EventTables;
  }
  if (tables.has('heap:references'))
    dataset.heap = Object.fromEntries(
      heapTableNames.map((name) => [name, tables.get(`heap:${name}`) ?? {}]),
    ) as unknown as HeapTables;
  if (tables.has('lines:methods'))
    dataset.lines = Object.fromEntries(
      lineTableNames.map((name) => [name, tables.get(`lines:${name}`)]),
    ) as unknown as LineTables;
  checkDataset(dataset);
  return dataset;
}

/** profile.bin is `parts` one after another. They are views of the dataset's columns, and padding to 8 bytes. */
export function toStoredForm(dataset: Dataset): { document: StoredDocument; parts: Uint8Array[] } {
  const { tree, metrics, clocks, events, heap, lines, ...rest } = dataset;
  const tables: [name: string, columns: object][] = [
    ['nodes', { parent: tree.parent, function: tree.fn }],
    ...metrics.map(({ info, rows }): [string, object] => [info.id, rows]),
  ];
  if (clocks) tables.push([clockTables.readings, clocks.readings], [clockTables.threads, clocks.threads]);
  for (const name of spanTableNames) {
    if (rest[name]) tables.push([`spans:${name}`, rest[name]]);
    rest[name] = undefined;
  }
  if (events) for (const name of eventTableNames) tables.push([`events:${name}`, events[name]]);
  if (heap) for (const name of heapTableNames) tables.push([`heap:${name}`, heap[name]]);
  for (const name of lineTableNames) if (lines?.[name]) tables.push([`lines:${name}`, lines[name]]);
  const types = Object.keys(columnTypes) as ColumnType[];
  const columns: StoredDocument['columns'] = {};
  const parts: Uint8Array[] = [];
  let offset = 0;
  for (const [tableName, table] of tables) {
    for (const [name, column] of Object.entries(table) as [string, Column | undefined][]) {
      if (!column) continue;
      const type = types.find((candidate) => column instanceof columnTypes[candidate]) as ColumnType;
      columns[`${tableName}.${name}`] = { type, offset, length: column.length };
      const padding = new Uint8Array((8 - (column.byteLength % 8)) % 8);
      parts.push(new Uint8Array(column.buffer, column.byteOffset, column.byteLength), padding);
      offset += column.byteLength + padding.length;
    }
  }
  return { document: { ...rest, otherMetrics: metrics.slice(1).map(({ info }) => info), columns }, parts };
}
