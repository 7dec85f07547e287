import { firstPageRows } from '../contract/defaults.ts';
import { defaultQuery } from '../contract/query.ts';
import type { Description } from '../contract/schemas/summary.ts';
import { FunctionsBuilder, RowsBuilder } from '../model/builders.ts';
import { FunctionKind, SampleType, type Dataset } from '../model/dataset.ts';
import { describeTimeMetric } from '../model/time-metric.ts';
import { TreeBuilder } from '../model/tree-builder.ts';
import { runQuery } from './run.ts';

function inventDataset(stackCount: number): Dataset {
  const [functions, builder, rows] = [new FunctionsBuilder(), new TreeBuilder(), new RowsBuilder()];
  for (let stack = 0; stack < stackCount; stack++) {
    let node = 0;
    for (let path = stack + 1; path > 0; path >>= 2) {
      const module = path % 2 ? 'Shop' : 'System.Threading';
      const name = `${module}.Step${path % 4}\`1+<>c.<Run${stack % 5}>b__${path % 97}`;
      node = builder.child(node, functions.add(module, name, '(int32,class System.String)', FunctionKind.method));
    }
    rows.add(0, node, stack * 1.5, 1.5, 1);
  }
  const { tree, renumbered } = builder.finish();
  const samples = rows.samples(rows.size, { times: true, counts: true });
  const sampleType = new Uint8Array(rows.size).fill(SampleType.managed);
  const description: Description = {
    format: 'nettrace',
    payloadType: 'sampling',
    timeUnit: 'milliseconds',
    counts: 'samples',
  };
  return {
    description,
    threads: [{ id: '1', name: '' }],
    functions: functions.functions,
    tree,
    metrics: [
      {
        info: describeTimeMetric(description),
        rows: { ...samples, node: samples.node.map((node) => renumbered[node]), sampleType },
      },
    ],
    warnings: [],
  };
}

/**
 * Code and regular expressions are compiled when they first run. Asking the usual questions of an invented profile does
 * that while there is nothing else to do. It pauses after each, so that a real question need not wait.
 */
export function* warmUp(stackCount: number): Generator<void> {
  const datasets = [inventDataset(stackCount)];
  yield void runQuery('hotspots', datasets, defaultQuery, { table: 'exclusive', offset: 0, limit: firstPageRows });
  for (const name of ['graph', 'overview', 'summary'] as const) yield void runQuery(name, datasets, defaultQuery, {});
  yield void runQuery('findings', datasets, defaultQuery, {});
  yield void runQuery('graph/marks', datasets, { ...defaultQuery, search: 'run1' }, {});
  const pair = [inventDataset(stackCount >> 1), ...datasets];
  yield void runQuery('compare/graph', pair, defaultQuery, {});
  yield void runQuery('compare/table', pair, defaultQuery, { offset: 0, limit: firstPageRows });
}
