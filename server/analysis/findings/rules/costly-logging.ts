import { formatMs } from '../../../contract/format.ts';
import { Role } from '../../../dotnet/frame-roles.ts';
import { Activity, isRunning } from '../../derive/states/activity.ts';
import { allowForBias } from '../bias.ts';
import { blameRows, findRows, weightOf } from '../blame.ts';
import type { Ranked, Rule } from '../evidence.ts';

export const costlyLogging: Rule = (evidence) => {
  if (!(evidence.presentRoles & Role.logs)) return undefined;
  const { rows, owners, running, durationMs } = evidence;
  const logging = findRows(
    evidence,
    (row) =>
      (owners.roles[rows.node[row]] & Role.logs) !== 0 &&
      (isRunning(rows.activity[row]) || rows.activity[row] === Activity.waiting),
  );
  const logger = blameRows(evidence, logging);
  if (!logger || running.metric.unit !== 'milliseconds') return undefined;
  const blockedMs = weightOf(
    evidence,
    logger.rows.filter((row) => rows.activity[row] === Activity.waiting),
  );
  // The logger's own thread works only because of these calls, so it is the user's code that they are compared with.
  const userMs = weightOf(
    evidence,
    findRows(evidence, (row) => isRunning(rows.activity[row]) && owners.method[rows.node[row]] > 0),
  );
  const share = logger.value / (userMs + blockedMs);
  const writerMs = weightOf(
    evidence,
    logging.filter((row) => isRunning(rows.activity[row]) && !owners.method[rows.node[row]]),
  );
  const isCallCostly = logger.value >= Math.max(50, durationMs / 20, running.inclusive[0] / 10);
  // The calls only queue their lines, so most of their cost may be the writing.
  const isWritingCostly =
    writerMs >= Math.max(durationMs / 8, running.inclusive[0] / 3) && logger.value >= Math.max(20, userMs / 2);
  if (share < 0.3 || !(isCallCostly || isWritingCostly)) return undefined;
  const writing = isWritingCostly ? `, and the logger's own thread ${formatMs(writerMs)} on their lines` : '';
  const isMostlyBlocked = blockedMs > logger.value / 2;
  const finding: Ranked = {
    kind: 'logging',
    title: `Logging: ${logger.label} spends ${formatMs(logger.value)} in logging calls${isMostlyBlocked ? ', mostly waiting for the output to catch up' : ''}${writing}`,
    advice: 'Log less on this path: raise the level, or write one line for a batch.',
    subject: logger.fn,
    link: { state: isMostlyBlocked ? 'all' : 'running', focus: logger.key },
    severity: 0.2 + 0.6 * share,
  };
  // The writer's time is that of a whole thread, which no bias moves.
  return isWritingCostly ? finding : allowForBias(evidence, finding, logger.rows, 0.3 * (userMs + blockedMs));
};
