import { notice } from '../../../../contract/notices.ts';
import { chooseRequests, markSpans, routesOf } from '../../../views/requests/routes.ts';
import type { SampleTransform } from './restriction.ts';

export const keepRequests: SampleTransform = (dataset, { rows }, query) => {
  if (!query.request) return {};
  const { requests, notices } = chooseRequests(dataset, query);
  if (rows.request) return { test: { column: rows.request, isKept: markSpans(routesOf(dataset), requests) }, notices };
  const unfollowed = notice(
    'no-request-stacks',
    'This snapshot has no task events, so no stack is known to belong to a request: record with --requests.',
  );
  // Showing every stack under a route's name would pass them off as its own.
  return {
    test: { column: rows.thread, isKept: new Uint8Array(dataset.threads.length) },
    notices: notices.length ? notices : [unfollowed],
  };
};
