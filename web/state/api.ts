import type { Problem } from '../../server/contract/schemas/basics.ts';
import type { UploadResult } from '../../server/contract/schemas/library.ts';
import { apiUrl, type ApiUrl } from './routes.ts';

export class ApiError extends Error implements Problem {
  readonly code: string;

  constructor({ code, message }: Problem) {
    super(message);
    this.code = code;
  }
}

const unreachable = {
  code: 'unreachable',
  message: 'The dotflame server does not answer: start it again, then retry.',
};

export const toProblem = (error: unknown): Problem => (error instanceof ApiError ? error : unreachable);

async function send(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  if (response.ok) return response;
  throw new ApiError(((await response.json()) as { error?: Problem }).error ?? unreachable);
}

/** Shorter than the rest that a changed file needs before it opens, so that no answer about its old content is shown. */
const prefetchLifeMs = 1000;
const prefetched = new Map<string, { answer: Promise<unknown>; abort: () => void }>();

export async function get<Result>(url: ApiUrl<Result>, signal?: AbortSignal): Promise<Result> {
  const early = prefetched.get(url);
  if (!early) return (await send(url, { signal })).json() as Promise<Result>;
  prefetched.delete(url);
  signal?.addEventListener('abort', early.abort);
  return early.answer as Promise<Result>;
}

/** Asks for what a panel is about to `get`. If none does soon, the request is dropped. */
export function prefetch(url: string): void {
  if (prefetched.has(url)) return;
  const controller = new AbortController();
  const sent = send(url, { signal: controller.signal, headers: { purpose: 'prefetch' } });
  const early = { answer: sent.then((response) => response.json()), abort: () => controller.abort() };
  const drop = (): unknown => prefetched.get(url) === early && prefetched.delete(url) && early.abort();
  prefetched.set(url, early);
  early.answer.catch(drop);
  setTimeout(drop, prefetchLifeMs);
}

export async function post<Result>(url: ApiUrl<Result>, body?: object): Promise<Result> {
  const content = body && { headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  return (await send(url, { method: 'POST', ...content })).json() as Promise<Result>;
}

/** XMLHttpRequest, because fetch does not report the progress of an upload. */
export function upload(files: File[], folder: string, onProgress: (share: number) => void): Promise<UploadResult> {
  const form = new FormData();
  for (const file of files) form.append(`file@${file.lastModified}`, file);
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open('POST', `${apiUrl('upload')}?${new URLSearchParams({ folder })}`);
    request.responseType = 'json';
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onloadend = () =>
      request.status === 200 ? resolve(request.response) : reject(new ApiError(request.response?.error ?? unreachable));
    request.send(form);
  });
}
