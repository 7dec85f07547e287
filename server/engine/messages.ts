import type { ErrorCode } from '../contract/errors.ts';
import type { OperationName } from './operations.ts';

export type WorkerRequest =
  { run: OperationName; entries: string[]; inputs: unknown[] } | { pull: number } | { drop: number };

export type WorkerReply = { value: unknown } | { stream: number } | { error: { code: ErrorCode; message: string } };
