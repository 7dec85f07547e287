import { CaseFile } from '../../contract/schemas/case.ts';
import type { Description } from '../../contract/schemas/summary.ts';
import { FunctionsBuilder, RowsBuilder } from '../../model/builders.ts';
import type { Dataset } from '../../model/dataset.ts';
import { describeTimeMetric } from '../../model/time-metric.ts';
import { TreeBuilder } from '../../model/tree-builder.ts';
import { readOwnJson } from '../text/own-json.ts';
import type { TextWindow } from '../text/text-window.ts';

/** A case has only what was concluded. Its captures are snapshots of their own. */
export function readCase(window: TextWindow): Dataset {
  const file = readOwnJson(window, CaseFile);
  const { program, processId, takenAt: startedAt, durationMs } = file;
  const description: Description = {
    ...{ format: 'case', payloadType: 'case', timeUnit: 'milliseconds', counts: 'none' },
    ...{ program, processId, startedAt, durationMs },
  };
  const rows = new RowsBuilder().samples(0, { times: false, counts: false });
  return {
    description,
    threads: [],
    functions: new FunctionsBuilder().functions,
    tree: new TreeBuilder().finish().tree,
    metrics: [{ info: describeTimeMetric(description), rows }],
    case: file,
    warnings: [],
  };
}
