import { notice, noticeFields } from '../../../contract/notices.ts';
import type { Query } from '../../../contract/query.ts';
import type { EventList, EventRow } from '../../../contract/schemas/events.ts';
import type { Page } from '../../../contract/schemas/views.ts';
import type { Dataset } from '../../../model/dataset.ts';
import { describeRow, eventsOf, readPayload, type Access } from './rows.ts';
import { selectEvents } from './selection.ts';

const previewChars = 300;

/** Fields of nearly every runtime event that tell one from another least. The event itself shows them. */
const routineField = /^(ClrInstanceID|MethodID|ModuleID|AssemblyID|AppDomainID|TypeID|Reserved1)=/;

function withPayload(dataset: Dataset, row: number): EventRow {
  const { activity, fields } = readPayload(dataset, row);
  const line = fields.filter((field) => !routineField.test(field)).join('  ');
  const payload = line.slice(0, previewChars).replace(/\s/g, ' ') + (line.length > previewChars ? '…' : '');
  return { ...describeRow(dataset, row), activity, payload };
}

export function listEvents(dataset: Dataset, query: Query, { offset, limit, ...access }: Page & Access): EventList {
  const { rows, payloads, types } = eventsOf(dataset);
  const { start, end, isThreadKept, matches, countOfType, notices } = selectEvents(dataset, query, access);
  const { eventProvider, eventName } = query;
  const isTypeKept = Uint8Array.from(types, ({ provider, name }) =>
    Number((!eventProvider || provider === eventProvider) && (!eventName || name === eventName)),
  );
  const rowCount = countOfType.reduce((sum, count, type) => sum + count * isTypeKept[type], 0);

  const found: number[] = [];
  const wanted = Math.min(limit, rowCount - offset);
  const [{ thread, payload }, { type }] = [rows, payloads];
  for (let row = start, skipped = 0; row < end && found.length < wanted; row++) {
    if (!isTypeKept[type[payload[row]]] || !isThreadKept[thread[row]] || (matches && !matches[payload[row]])) continue;
    if (skipped++ >= offset) found.push(row);
  }

  const allNotices = [...notices];
  const chosen = [eventProvider, eventName].filter(Boolean).join('/');
  if (chosen && !isTypeKept.includes(1))
    allNotices.push(notice('no-event-type', `This snapshot has no events of ${chosen}.`, { type: chosen }));
  const leftOut = access.payloads && dataset.warnings.find(({ code }) => code === 'payloads-left-out');
  if (leftOut) allNotices.push(notice(leftOut.code, leftOut.message));
  return {
    ...noticeFields(allNotices),
    hasPayloads: access.payloads,
    rowCount,
    rows: found.map((row) => (access.payloads ? withPayload(dataset, row) : describeRow(dataset, row))),
  };
}
