import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { DotflameError, systemCodeOf } from '../contract/errors.ts';
import { plural } from '../contract/format.ts';

export interface Upload {
  /** The server's address, with any path in front of `/ingest`. */
  url: URL;
  service: string;
  labels: Record<string, string>;
  /** Since 1970. */
  startMs: number;
  endMs: number;
  /** Unzipped pprofs that add up to the profile. */
  parts: Iterable<Uint8Array>;
}

/** Pyroscope allows 30, and adds four itself. */
export const maxLabels = 26;
export const maxLabelBytes = { name: 1024, value: 2048 };
/** Pyroscope's `reject_older_than`, which is an hour unless its operator has changed it. */
export const maxAgeHours = (): number => Number(process.env.DOTFLAME_PUSH_MAX_AGE_HOURS) || 1;

/** Half of what Pyroscope allows all senders of a tenant together. */
const bytesPerMs = 2 ** 21 / 1000;
const retryDelaysMs = [1000, 4000];
const longestRetryAfterMs = 30_000;
const timeoutMs = (): number => 1000 * (Number(process.env.DOTFLAME_PUSH_TIMEOUT_SECONDS) || 20);

function credentials(): Record<string, string> {
  const { PYROSCOPE_BASIC_AUTH_USER: user, PYROSCOPE_BASIC_AUTH_PASSWORD: password = '' } = process.env;
  const { PYROSCOPE_AUTH_TOKEN: token, PYROSCOPE_TENANT_ID: tenant } = process.env;
  const authorization = user
    ? `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`
    : token && `Bearer ${token.trim()}`;
  return { ...(authorization && { authorization }), ...(tenant && { 'x-scope-orgid': tenant.trim() }) };
}

function ingestUrl({ url, service, labels, startMs, endMs }: Upload): URL {
  const ingest = new URL(`${url.pathname.replace(/(\/ingest)?\/*$/, '')}/ingest`, url.origin);
  const from = Math.floor(startMs / 1000);
  ingest.search = new URLSearchParams({
    name: `${service}{${Object.entries(labels)
      .map((pair) => pair.join('='))
      .join(',')}}`,
    from: String(from),
    until: String(Math.max(from + 1, Math.ceil(endMs / 1000))),
    format: 'pprof',
    spyName: 'dotflame',
  }).toString();
  return ingest;
}

interface Failure {
  cause: string;
  mayPass: boolean;
  retryAfterMs?: number;
}

/** The start of an answer, which says why. An endless one must not be read to its end. */
async function startOf({ body }: Response): Promise<string> {
  for await (const chunk of body ?? []) return Buffer.from(chunk).toString().replace(/\s+/g, ' ').trim().slice(0, 300);
  return '';
}

async function send(upload: Upload, body: Buffer): Promise<Failure | undefined> {
  try {
    const response = await fetch(ingestUrl(upload), {
      method: 'POST',
      headers: { 'content-type': 'application/octet-stream', ...credentials() },
      body: new Uint8Array(body),
      // A redirect would turn the request into a GET that succeeds, or carry the profile to another host.
      redirect: 'manual',
      signal: AbortSignal.timeout(timeoutMs()),
    });
    const { ok, status, headers } = response;
    const said = await startOf(response);
    // A sign-in page, or another application at that address, also answers 200.
    if (ok && !headers.get('content-type')?.includes('html')) return undefined;
    const hint = [401, 403].includes(status)
      ? '; check PYROSCOPE_BASIC_AUTH_USER and _PASSWORD, or PYROSCOPE_AUTH_TOKEN'
      : '';
    return {
      cause: ok
        ? 'it answered with a web page, so it is no Pyroscope'
        : `it answered ${status}${said && ` (${said})`}${hint}`,
      mayPass: status >= 500 || status === 429 || status === 408,
      retryAfterMs: Number(headers.get('retry-after')) * 1000,
    };
  } catch (error) {
    const { name, cause } = error as Error;
    // The message of a refused header would quote the credential.
    const reason =
      name === 'TimeoutError'
        ? `it did not answer within ${timeoutMs() / 1000} s`
        : `it could not be reached (${systemCodeOf(cause) ?? name})`;
    return { cause: reason, mayPass: true };
  }
}

async function sendPart(upload: Upload, body: Buffer, sentParts: number): Promise<void> {
  for (let attempt = 0; ; attempt++) {
    const failure = await send(upload, body);
    if (!failure) return;
    if (!failure.mayPass || attempt === retryDelaysMs.length) {
      const when = `${attempt ? ` ${attempt + 1} times` : ''}${sentParts ? ` after ${plural(sentParts, 'part')} of the profile had arrived` : ''}`;
      throw new DotflameError('push-failed', `The push to ${upload.url.host} failed${when}: ${failure.cause}.`);
    }
    await sleep(Math.min(longestRetryAfterMs, failure.retryAfterMs || retryDelaysMs[attempt]));
  }
}

/** Sends a profile by Pyroscope's ingest API, each part in three attempts at most. Gives the bytes that it sent. */
export async function pushToPyroscope(upload: Upload): Promise<number> {
  let [sentParts, sentBytes, nextAtMs] = [0, 0, 0];
  for (const part of upload.parts) {
    const body = gzipSync(part);
    await sleep(Math.max(0, nextAtMs - performance.now()));
    await sendPart(upload, body, sentParts++);
    nextAtMs = performance.now() + part.length / bytesPerMs;
    sentBytes += body.length;
  }
  return sentBytes;
}
