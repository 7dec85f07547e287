import { isWebSocketFrame, servesStream } from '../../../dotnet/awaited.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { none, SpanKind, SpanStatus, type Awaits, type Spans } from '../../../model/spans.ts';
import { markStacks } from '../../select/tree/mark-stacks.ts';

/** The column `isStream`, with the requests that only their awaits or their route show to be streams. */
export function findStreams({ tree, functions }: Dataset, spans: Spans, awaits: Awaits): Uint8Array {
  const isStream = spans.isStream.slice();
  const [isServing, hasSocket] = [servesStream, isWebSocketFrame].map((test) =>
    markStacks(
      tree,
      Uint8Array.from(functions.name, (name) => Number(test(name))),
    ),
  );
  awaits.span.forEach((span, row) => {
    const request = spans.request[span] ?? none;
    if (request === none) return;
    // A WebSocket's status is written only when it closes.
    const isOpenSocket = spans.status[request] === SpanStatus.open && hasSocket[awaits.endNode[row]];
    if (isServing[awaits.node[row]] || isOpenSocket) isStream[request] = 1;
  });
  // A request that is still open, or was not followed, has shown too little. It is taken for what most of its route are.
  const isKnown = (span: number): boolean => !!isStream[span] || (!!spans.statusCode[span] && !!spans.isFollowed[span]);
  const votes = new Map<number, number>();
  spans.name.forEach((name, span) => {
    if (spans.kind[span] === SpanKind.request && isKnown(span))
      votes.set(name, (votes.get(name) ?? 0) + (isStream[span] ? 1 : -1));
  });
  return isStream.map((known, span) => (isKnown(span) ? known : Number((votes.get(spans.name[span]) ?? 0) > 0)));
}
