import { execa } from 'execa';
import { constants, setPriority } from 'node:os';
import { DotflameError, outOfMemory, type ErrorCode } from '../contract/errors.ts';
import { lacksRuntime, runtimeMissing } from '../platform/dotnet.ts';

export interface DecodeControls {
  signal?: AbortSignal;
  onProgress?: (share: number) => void;
}

/** A line that a decoder prints. */
export interface DecoderMessage {
  progress?: number;
  error?: { code: ErrorCode; message: string };
}

export const cancelled = (): DotflameError =>
  new DotflameError('cancelled', 'Decoding was cancelled: retry to open this snapshot.');

const silenceLimitMs = (): number => 1000 * (Number(process.env.DOTFLAME_DECODER_SILENCE_SECONDS) || 120);

function parseMessage(line: string): DecoderMessage {
  try {
    return (JSON.parse(line) as DecoderMessage | null) ?? {};
  } catch {
    // The runtime itself may print, for example when a diagnostics setting is on.
    return {};
  }
}

function yieldToQueries(pid: number | undefined): void {
  try {
    if (pid) setPriority(pid, constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // It has ended already, or this process runs at a lower priority still.
  }
}

/** Runs a decoder to its end. It exits when its stdin closes, so it cannot outlive this process even after a kill. */
export async function runDecoder(
  [program, ...programArguments]: string[],
  { signal, onProgress }: DecodeControls,
  env?: Record<string, string>,
): Promise<void> {
  const child = execa(program, programArguments, {
    env,
    reject: false,
    buffer: { stdout: false },
    cancelSignal: signal,
    killSignal: 'SIGKILL',
    windowsHide: true,
    // So that Ctrl+C reaches only this process, which decides what becomes of the decode.
    detached: process.platform !== 'win32',
  });
  yieldToQueries(child.pid);

  let hasHung = false;
  const watchdog = setTimeout(() => {
    hasHung = true;
    child.kill();
  }, silenceLimitMs());
  let reported: DecoderMessage['error'];
  for await (const line of child) {
    const { progress, error } = parseMessage(line);
    watchdog.refresh();
    if (progress !== undefined) onProgress?.(progress);
    reported ??= error;
  }
  const result = await child;
  clearTimeout(watchdog);

  if (result.isCanceled) throw cancelled();
  if (reported) throw new DotflameError(reported.code, reported.message);
  if (!result.failed) return;
  if (lacksRuntime(result.stderr)) throw runtimeMissing();
  if (/heap out of memory|OutOfMemoryException|^Out of memory/m.test(result.stderr)) throw outOfMemory();
  const cause = hasHung
    ? `gave no sign of life for ${silenceLimitMs() / 1000} s and was stopped`
    : result.signal
      ? `was killed (${result.signal}), perhaps for lack of memory`
      : `crashed (${result.code ?? `exit code ${result.exitCode}`})`;
  throw new DotflameError('decoder-failed', `The decoder ${cause}: retry, and report it if it happens again.`);
}
