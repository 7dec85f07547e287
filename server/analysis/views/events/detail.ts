import { DotflameError } from '../../../contract/errors.ts';
import { plural } from '../../../contract/format.ts';
import type { Query } from '../../../contract/query.ts';
import type { Method } from '../../../contract/schemas/basics.ts';
import type { EventDetail } from '../../../contract/schemas/events.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { methodsOf } from '../../select/methods/methods.ts';
import { markUserCode } from '../../select/methods/user-code.ts';
import { describeRow, eventsOf, readPayload, splitField, type Access } from './rows.ts';

const mostFrames = 1000;

export function describeEvent(dataset: Dataset, query: Query, access: Access): EventDetail {
  const { timeMs, node } = eventsOf(dataset).rows;
  const row = /^\d+$/.test(query.event) ? Number(query.event) - 1 : -1;
  if (row < 0 || row >= timeMs.length) {
    const message = `There is no event "${query.event}": this snapshot has ${plural(timeMs.length, 'event')}, numbered from 1.`;
    throw new DotflameError('not-found', message);
  }
  const { parent, fn } = dataset.tree;
  const [methods, isUser] = [methodsOf(dataset), markUserCode(dataset, query)];
  const stack: Method[] = [];
  let frameCount = 0;
  for (let frame = node[row]; frame > 0; frame = parent[frame])
    if (frameCount++ < mostFrames) stack.push(methods.describe(fn[frame], !!isUser[fn[frame]]));

  const payload = access.payloads ? readPayload(dataset, row) : undefined;
  return {
    ...describeRow(dataset, row),
    activity: payload?.activity,
    fields: payload?.fields.map(splitField),
    frameCount,
    stack,
    lastEventMs: timeMs[timeMs.length - 1],
  };
}
