import { stacklessFrames } from '../../analysis/derive/clocks/stackless.ts';
import { methodsOf } from '../../analysis/select/methods/methods.ts';
import { findSource } from '../../analysis/views/lines/method-lines.ts';
import { formatShare, formatValue } from '../../contract/format.ts';
import { isEntryPoint } from '../../dotnet/method-names.ts';
import type { Cause } from '../claim.ts';
import { amountOf, runningTimeOf, where } from '../ledgers/entry.ts';
import { describeCallees, namedFrames, nameOf, says } from '../words/accounts.ts';
import { advice } from '../words/advice.ts';

const traps: [frame: RegExp, advice: string][] = [
  [/\.ChangeDetector\.(Local)?DetectChanges$/, advice.clearTracker],
  [/^System\.String\.Concat$/, advice.buildString],
];

export const computing: Cause = (account) => {
  const { ledger, owner, own, route } = account;
  const { name } = ledger.dataset.functions;
  if (!account.isMostly(({ state }) => state === 'runs')) return false;
  const ran = amountOf(where(own, 'runs'));
  const { hasStates, label, unit } = ledger.dataset.metrics[0].info;
  const takes = `${formatShare(ran / runningTimeOf(ledger.entries))} of the ${hasStates ? 'running time' : label.toLowerCase()} (${formatValue(ran, unit)})`;
  if (!owner && account.has(/^\[native threads]$/)) {
    const focus = methodsOf(ledger.dataset).keyOf(name.lastIndexOf(stacklessFrames.native));
    const link = { metric: 'cpu', focus };
    return { kind: 'native-threads', nature: 'work', title: `Threads without managed code take ${takes}`, link };
  }
  // Without a frame of the user's, only work for a request is the program's doing.
  const isUsers = !!owner || account.isMostly(({ node }) => ledger.stacks.method[node] > 0);
  const frames = namedFrames(account);
  if (
    !owner &&
    !(
      frames.some(({ amount }) => amount > amountOf(own) / 2) &&
      (isUsers || account.isMostly(({ isInWork }) => !!isInWork))
    )
  )
    return false;
  if (isEntryPoint(name[owner]) && !frames.length && !findSource(ledger.dataset, owner)) return false;
  const isOneRoute = route && route.route.name !== nameOf(account) && route.amount > amountOf(own) / 2;
  return {
    kind: 'dominant-method',
    // A program without clients that rests half of the time is hardly held up by its computing.
    nature: ledger.hasClients || amountOf(ledger.entries) >= ledger.durationMs / 2 ? 'work' : 'ambient',
    stalls: true,
    title: `${says(account, 'take')} ${takes}${isOneRoute ? ` in ${route.route.name}` : ''}${describeCallees(account, frames)}`,
    advice: traps.find(([frame]) => account.has(frame))?.[1],
  };
};
