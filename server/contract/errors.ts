const outcomes = {
  usage: { exitCode: 2, httpStatus: 400 },
  unauthorized: { exitCode: 2, httpStatus: 401 },
  forbidden: { exitCode: 2, httpStatus: 403 },
  'port-busy': { exitCode: 2, httpStatus: 500 },
  'not-found': { exitCode: 65, httpStatus: 404 },
  unreadable: { exitCode: 65, httpStatus: 422 },
  cancelled: { exitCode: 65, httpStatus: 409 },
  'decoder-failed': { exitCode: 65, httpStatus: 500 },
  'cache-corrupt': { exitCode: 65, httpStatus: 500 },
  'disk-full': { exitCode: 65, httpStatus: 507 },
  'out-of-memory': { exitCode: 65, httpStatus: 500 },
  'dotnet-missing': { exitCode: 69, httpStatus: 503 },
  'push-failed': { exitCode: 75, httpStatus: 502 },
  internal: { exitCode: 70, httpStatus: 500 },
} as const;

export type ErrorCode = keyof typeof outcomes;

export const exitCodeOf = (code: ErrorCode): number => outcomes[code].exitCode;
export const httpStatusOf = (code: ErrorCode): number => outcomes[code].httpStatus;

/** A failure that the user can act on. The message is one sentence with cause and remedy. */
export class DotflameError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }

  toJSON(): { code: ErrorCode; message: string } {
    return { code: this.code, message: this.message };
  }
}

/** The `code` of a system error, such as ENOENT. */
export const systemCodeOf = (error: unknown): string | undefined => (error as { code?: string } | null)?.code;

export const outOfMemory = (): DotflameError =>
  new DotflameError(
    'out-of-memory',
    'There is not enough memory for this snapshot: close other programs, or raise the limit with NODE_OPTIONS=--max-old-space-size=MB.',
  );

const isOutOfMemory = (error: unknown): boolean =>
  /^(ENOMEM|ERR_WORKER_OUT_OF_MEMORY|ERR_MEMORY_ALLOCATION_FAILED)$/.test(systemCodeOf(error) ?? '') ||
  (error instanceof RangeError && error.message.includes('allocation failed'));

export function toDotflameError(error: unknown): DotflameError {
  if (error instanceof DotflameError) return error;
  if (isOutOfMemory(error)) return outOfMemory();
  if (systemCodeOf(error) === 'ENOSPC' || systemCodeOf(error) === 'EDQUOT') {
    return new DotflameError('disk-full', 'The disk is full: free some space and try again.');
  }
  // A system error quotes its path, and a visitor may get to read this.
  const cause = (error instanceof Error ? error.message.split('\n')[0] : String(error)).replace(
    /'.*[\\/].*'|\S*[\\/]\S*[\\/]\S*/g,
    'a file',
  );
  return new DotflameError(
    'internal',
    `dotflame failed unexpectedly (${cause}): try again, and report it if it persists.`,
  );
}
