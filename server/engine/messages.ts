import type { ErrorCode } from '../contract/errors.ts';
import type { Query } from '../contract/query.ts';
import type { QueryName } from '../queries/run.ts';

export interface Question {
  name: QueryName;
  /** The cache entries of the snapshots. */
  entries: string[];
  query: Query;
  parameters: object;
  /** The answer is wanted as JSON in UTF-8. */
  asJson?: boolean;
}

/** `pull` asks for the next chunk of a download that the worker holds, and `drop` ends that download. */
export type WorkerRequest = Question | { pull: string } | { drop: string };

export type WorkerReply = { value: unknown } | { stream: string } | { error: { code: ErrorCode; message: string } };

export interface WorkerSetup {
  /** Shared memory, whose one element is 1 while the running request is cancelled. */
  cancelFlag: Int32Array;
}
