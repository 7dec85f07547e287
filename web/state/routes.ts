import { formatQuery, type Query } from '../../server/contract/query.ts';
import type { History } from '../../server/contract/schemas/comparison.ts';
import type { Live } from '../../server/contract/schemas/counters.ts';
import type { DumpObject, DumpWaste } from '../../server/contract/schemas/dump.ts';
import type { AllocationSites } from '../../server/contract/schemas/heap.ts';
import type {
  Launch,
  Session,
  SnapshotList,
  SnapshotState,
  UploadResult,
} from '../../server/contract/schemas/library.ts';
import type { LatestRecording, ProcessList, TargetList } from '../../server/contract/schemas/recording.ts';
import type { ParametersOf, QueryName, ResultOf } from '../../server/queries/run.ts';

/** The routes about the folder and the machine. All others come from the server's query definitions. */
interface ServiceResults {
  session: Session;
  snapshots: SnapshotList;
  launch: Launch;
  status: SnapshotState;
  retry: SnapshotState;
  cancel: SnapshotState;
  'events/status': SnapshotState;
  'events/retry': SnapshotState;
  'events/cancel': SnapshotState;
  upload: UploadResult;
  history: History;
  'heap/allocations': AllocationSites;
  'dump/object': DumpObject;
  'dump/waste': DumpWaste;
  targets: TargetList;
  processes: ProcessList;
  live: Live;
  recording: LatestRecording;
  'recording/save': LatestRecording;
  'recording/stop': LatestRecording;
}

type RouteName = QueryName | keyof ServiceResults;
type RouteResult<Name extends RouteName> = Name extends QueryName
  ? ResultOf<Name>
  : ServiceResults[Name & keyof ServiceResults];

/** A URL string that carries the type of its response. `result` exists only for the compiler. */
export type ApiUrl<Result> = string & { readonly result?: Result };

/** Builds a route's URL. It is relative, so that it works under a reverse proxy's sub-path. */
export function apiUrl<Name extends RouteName>(
  route: Name,
  query: Partial<Query> = {},
  parameters?: Name extends QueryName ? ParametersOf<Name> : Record<string, number>,
): ApiUrl<RouteResult<Name>> {
  const extras = Object.entries(parameters ?? {}).map(
    ([name, value]) => `${name}=${encodeURIComponent(String(value))}`,
  );
  const search = [formatQuery(query), ...extras].filter(Boolean).join('&');
  return `api/${route}${search && '?'}${search}`;
}
