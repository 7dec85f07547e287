import { CaseFile } from '../../contract/schemas/case.ts';
import type { Description } from '../../contract/schemas/summary.ts';
import type { Dataset } from '../../model/dataset.ts';
import { readOwnJson } from '../text/own-json.ts';
import type { TextWindow } from '../text/text-window.ts';
import { withoutStacks } from '../without-stacks.ts';

/** A case has only what was concluded. Its captures are snapshots of their own. */
export function readCase(window: TextWindow): Dataset {
  const file = readOwnJson(window, CaseFile);
  const { program, processId, takenAt: startedAt, durationMs } = file;
  const description: Description = {
    ...{ format: 'case', payloadType: 'case', timeUnit: 'milliseconds', counts: 'none' },
    ...{ program, processId, startedAt, durationMs },
  };
  return {
    ...withoutStacks(description),
    case: file,
    warnings: [],
  };
}
