import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { Profile } from 'pprof-format';
import { onTestFinished } from 'vitest';

// Stands in for Pyroscope's /ingest. The rules and figures are the defaults in its source of August 2026.

const [minuteMs, mebibyte] = [60_000, 2 ** 20];

export interface Stored {
  /** Such as `memory:alloc_space:bytes:space:bytes`. */
  type: string;
  name: string;
  timeMs: number;
  /** Innermost frame first. */
  samples: { frames: string[]; value: number }[];
}

function seriesNameOf(sampleType: string): string {
  if (sampleType.includes('cpu')) return 'process_cpu';
  if (/alloc_|inuse_|^(space|objects)$/.test(sampleType)) return 'memory';
  return /(mutex|block)(?=_)|goroutines/.exec(sampleType)?.[0] ?? sampleType;
}

/** Stacks that are too deep and names that are too long are cut without a word. */
function toStored(profile: Profile, url: URL): Stored {
  const text = (index: unknown) => profile.stringTable.strings[Number(index ?? 0)].slice(-65_535);
  const names = new Map(profile.function.map(({ id, name }) => [id, text(name)]));
  const frames = new Map(profile.location.map(({ id, line }) => [id, names.get(line[0].functionId) as string]));
  const types = [profile.sampleType[0], profile.periodType].flatMap((each) => [text(each?.type), text(each?.unit)]);
  return {
    type: [seriesNameOf(types[0]), ...types].join(':'),
    name: url.searchParams.get('name') as string,
    timeMs: Number(BigInt(profile.timeNanos) / 1_000_000n) || 1000 * Number(url.searchParams.get('from')),
    samples: profile.sample.map(({ locationId, value }) => ({
      frames: locationId.slice(-1000).map((id) => frames.get(id) as string),
      value: Number(value[0]),
    })),
  };
}

function faultOf(profile: Profile, sizeBytes: number, { type, name, timeMs }: Stored, maxAgeMs: number) {
  const [service, ...given] = name.split(/[{,}]/).filter(Boolean);
  const own = { __name__: type.split(':')[0], __delta__: 'false', pyroscope_spy: 'dotflame', service_name: service };
  const labels = Object.entries<string>({ ...own, ...Object.fromEntries(given.map((pair) => pair.split('='))) });
  return Object.entries({
    'too old': timeMs < Date.now() - maxAgeMs,
    'too new': timeMs > Date.now() + 10 * minuteMs,
    'too large': sizeBytes > 4 * mebibyte,
    'too many samples': profile.sample.length > 16_000,
    'too many labels on a sample': profile.sample.some(({ label }) => label.length > 100),
    'too many labels': labels.length > 30,
    'too long a label': labels.some(([key, value]) => key.length > 1024 || Buffer.byteLength(value) > 2048),
    'a dash in the sample type': type.split(':')[1].includes('-'),
    'an id of 0': [...profile.location, ...profile.function].some(({ id }) => !id),
  }).find(([, applies]) => applies)?.[0];
}

export type Answer = (response: ServerResponse) => void;

/** The first requests get the `faults`, and the rest are ingested. */
export async function pyroscope({ faults = [] as Answer[], maxAgeMs = 60 * minuteMs } = {}) {
  const requests: { request: IncomingMessage; url: URL; profile: Profile }[] = [];
  const stored: Stored[] = [];
  // 4 MiB a second, and 2 MiB at once.
  let [allowedBytes, allowedAtMs] = [0, 0];
  const server = createServer(async (request, response) => {
    const [url, bytes] = [new URL(request.url as string, 'http://localhost'), gunzipSync(await buffer(request))];
    const profile = Profile.decode(bytes);
    const planned = faults.at(requests.push({ request, url, profile }) - 1);
    if (planned) return planned(response);

    allowedBytes = Math.min(2 * mebibyte, allowedBytes + ((Date.now() - allowedAtMs) / 1000) * 4 * mebibyte);
    allowedAtMs = Date.now();
    const arrived = toStored(profile, url);
    const fault = faultOf(profile, bytes.length, arrived, maxAgeMs);
    if (fault) return response.writeHead(422).end(fault);
    if (bytes.length > allowedBytes) return response.writeHead(429).end('too fast');
    allowedBytes -= bytes.length;
    // A second profile of one series and moment is accepted, and later dropped as a copy.
    const keyOf = ({ type, name, timeMs }: Stored) => [type, name, timeMs].join();
    if (!stored.map(keyOf).includes(keyOf(arrived))) stored.push(arrived);
    response.end();
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const total = () => stored.flatMap(({ samples }) => samples).reduce((sum, { value }) => sum + value, 0);
  return { requests, stored, total, address: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}
