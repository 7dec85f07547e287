import { formatMs, formatShare, shareOf } from '../../../contract/format.ts';
import { ioRoles, Role } from '../../../dotnet/frame-roles.ts';
import { hasMeasuredStates } from '../../derive/clocks/apply-clocks.ts';
import { Activity } from '../../derive/states/activity.ts';
import { Context } from '../../derive/states/stack-context.ts';
import { allowForBias } from '../bias.ts';
import { blameRows, findRows, weightOf } from '../blame.ts';
import type { Ranked, Rule } from '../evidence.ts';

/** Processor time inside waits. Only a clock or a spin's own frames can show it. */
export const spinning: Rule = (evidence) => {
  const { rows, contexts, owners, running, durationMs } = evidence;
  if (!(evidence.presentRoles & (Role.spins | Role.wait | Role.waitAtLeaf)) || running.metric.unit !== 'milliseconds')
    return undefined;
  const isMeasured = hasMeasuredStates(evidence.dataset);
  const spins = findRows(evidence, (row) => {
    const node = rows.node[row];
    // Without a clock, a managed sample in the user's wait may be the runtime reporting that wait.
    const isShown = isMeasured || !owners.method[node] || owners.roles[node] & Role.spins;
    // Native frames right under the pool's own loop are a wait that the JIT inlined there.
    const inlinedWait = owners.leaf[node] !== node && !owners.method[node] ? Context.endsInWait : 0;
    const isInWait = !!isShown && (contexts[node] & (Context.inWait | Context.spins | inlinedWait)) !== 0;
    // A system call that moves data is work, though its frames are those of a wait.
    return (
      rows.activity[row] === Activity.running &&
      isInWait &&
      !(owners.roles[node] & (ioRoles | Role.logs | Role.profiles))
    );
  });
  const spinMs = weightOf(evidence, spins);
  const share = shareOf(spinMs, running.inclusive[0]);
  if (share < 0.6 || spinMs < Math.max(100, durationMs / 3)) return undefined;
  const blamed = blameRows(evidence, spins);
  const spinner = blamed && blamed.value >= spinMs * 0.7 ? blamed : undefined;
  const amount = `${formatShare(share)} of the running time (${formatMs(spinMs)})`;
  const finding: Ranked = {
    kind: 'spinning',
    title: spinner
      ? `Spinning: ${amount} is spent inside waits, mostly those of ${spinner.label}`
      : `Spinning: ${amount} goes to threads that spin, sleep and wake between very small pieces of work`,
    advice: spinner
      ? 'Block until there is work, or hand work over in larger pieces.'
      : 'Hand work over in larger pieces.',
    subject: spinner?.fn,
    link: { direction: 'bottom-up' },
    severity: 0.45 * share,
  };
  return spinner ? allowForBias(evidence, finding, spinner.rows, 0.3 * running.inclusive[0]) : finding;
};
