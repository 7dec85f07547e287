import { formatMs, formatShare } from '../../../contract/format.ts';
import { isFinalizerName } from '../../../dotnet/method-names.ts';
import { Activity } from '../../derive/states/activity.ts';
import { findCulprit } from '../blame.ts';
import type { Rule } from '../evidence.ts';

export const slowFinalizer: Rule = (evidence) => {
  const { dataset, rows, owners, running, durationMs } = evidence;
  if (!durationMs) return undefined;
  const isFinalizer = Uint8Array.from(dataset.functions.name, (name, fn) =>
    Number(running.isUser[fn] && isFinalizerName(name)),
  );
  if (!isFinalizer.includes(1)) return undefined;
  const charged = new Float64Array(running.methods.count);
  for (let row = 0; row < rows.node.length; row++) {
    const fn = owners.outermost[rows.node[row]];
    if (isFinalizer[fn] && rows.activity[row] !== Activity.absent) charged[fn] += rows.weight[row];
  }
  const finalizer = findCulprit(running, charged);
  if (!finalizer || finalizer.value < Math.max(200, durationMs * 0.4)) return undefined;
  const share = Math.min(1, finalizer.value / durationMs);
  const title = `Slow finalizer: ${finalizer.label} holds the finalizer thread for ${formatShare(share)} of the run (${formatMs(finalizer.value)})`;
  // A conversion gives the time between two finalizers to the first.
  const mayBeGaps = dataset.warnings.some(({ code }) => code === 'gaps-hidden');
  return {
    kind: 'finalizer',
    ...(mayBeGaps
      ? {
          title: `${title}, unless that is time between finalizers, which a conversion does not show`,
          isUncertain: true,
        }
      : {
          title,
          advice:
            'There is one finalizer thread, so objects pile up behind it: dispose them, and keep the finalizer brief.',
        }),
    subject: finalizer.fn,
    link: { state: 'all', focus: finalizer.key },
    severity: 0.3 + share / 2,
  };
};
