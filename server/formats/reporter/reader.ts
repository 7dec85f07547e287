import { SaxesParser } from 'saxes';
import { DotflameError } from '../../contract/errors.ts';
import type { Problem } from '../../contract/schemas/basics.ts';
import type { Description } from '../../contract/schemas/summary.ts';
import type { Dataset } from '../../model/dataset.ts';
import { checkLimit, limits } from '../../model/limits.ts';
import { describeTimeMetric } from '../../model/time-metric.ts';
import { damaged, truncatedBefore, unreadable } from '../text/problems.ts';
import type { TextWindow } from '../text/text-window.ts';
import { ReportTree, type Amounts } from './tree.ts';

function readAmounts({ TotalTime, OwnTime, Calls = '0' }: Partial<Record<string, string>>): Amounts {
  const [total, own, calls] = [TotalTime, OwnTime, Calls].map((text) =>
    /^\d{1,15}(\.\d+)?$/.test(text ?? '') ? Number(text) : NaN,
  );
  if (Number.isNaN(total + own + calls))
    throw unreadable(
      'A function of the report has no plain TotalTime and OwnTime; open the output of Reporter report, and not that of Reporter compare.',
    );
  if (own > total) throw damaged("a function's own time is more than its total");
  return { total, own, calls };
}

function parse(window: TextWindow, tree: ReportTree): { hasCalls: boolean } {
  const parser = new SaxesParser();
  const decoder = new TextDecoder();
  let [hasCalls, pendingBytes, isAtEnd, elementCount, depth] = [false, 0, false, 0, 0];
  parser.on('closetag', () => depth--);
  parser.on('opentag', ({ name, attributes }) => {
    checkLimit(++depth, limits.nesting);
    checkLimit(++elementCount, limits.reportedStacks);
    const { FQN, CallStack, Calls } = attributes as Partial<Record<string, string>>;
    if (name === 'Function') tree.addFunction(FQN ?? '', readAmounts(attributes));
    else if (name === 'Instance' && CallStack) tree.addInstance(CallStack, readAmounts(attributes));
    hasCalls ||= Calls !== undefined;
    pendingBytes = 0;
  });
  try {
    for (; window.refill(); window.position = window.end) {
      checkLimit((pendingBytes += window.end), limits.elementBytes);
      parser.write(decoder.decode(window.bytes.subarray(0, window.end), { stream: true }));
    }
    isAtEnd = true;
    parser.close();
  } catch (error) {
    if (error instanceof DotflameError) throw error;
    throw isAtEnd ? truncatedBefore('the end of the report') : damaged(`it is not valid XML at line ${parser.line}`);
  }
  return { hasCalls };
}

/** What dotTrace's Reporter writes of a snapshot: the functions that fit a pattern, and on request their call stacks. */
export function readReport(window: TextWindow): Dataset {
  const tree = new ReportTree();
  const { hasCalls } = parse(window, tree);
  const { rows, hasUnplaced, ...stacks } = tree.finish(hasCalls);
  const description: Description = {
    format: 'reporter',
    payloadType: hasCalls ? 'tracing' : 'sampling',
    timeUnit: 'milliseconds',
    counts: hasCalls ? 'calls' : 'none',
    timeLabel: 'Reported time',
  };
  const message = `A report has only the functions that its pattern asked for, and does not tell running from waiting. Their times are exact, but percentages are of the sum of its stacks and not of the run${hasUnplaced ? '; that sum counts time twice where a call stack is missing, so ask for PrintCallstacks="Full"' : ''}.`;
  const warning: Problem = rows.node.length
    ? { code: 'partial-report', message }
    : { code: 'no-samples', message: "The report lists no function; widen Reporter's pattern." };
  return {
    description,
    ...stacks,
    threads: [{ id: '1', name: 'All threads' }],
    metrics: [{ info: describeTimeMetric(description), rows }],
    warnings: [warning],
  };
}
