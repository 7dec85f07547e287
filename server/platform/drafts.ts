import { createHash, randomBytes } from 'node:crypto';
import { lstatSync, readdirSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { systemCodeOf } from '../contract/errors.ts';

// A draft is a file or folder that is not finished. Its name says which process writes it, so that what a killed
// process left can be told from what is still being written.

const machine = createHash('sha256').update(hostname()).digest('hex').slice(0, 8);
/** In a container every run has the same process id. */
const run = randomBytes(4).toString('hex');
let draftCount = 0;

export const newDraftId = (): string => `${machine}-${process.pid}-${run}-${draftCount++}`;

/** Hidden, so that no list of snapshots shows it. */
export const newDraftIn = (folder: string): string => join(folder, `.dotflame-${newDraftId()}.partial`);

export const isHiddenDraft = (name: string): boolean => /^\.dotflame-[0-9a-f-]{20,}\.partial/.test(name);

/** Unknown for a draft from another machine. */
export function writerOf(draft: string): 'running' | 'ended' | 'unknown' {
  const [, itsMachine, pid, itsRun] = /-([0-9a-f]{8})-(\d+)-([0-9a-f]{8})-\d+(\.|$)/.exec(basename(draft)) ?? [];
  if (itsMachine !== machine) return 'unknown';
  if (Number(pid) === process.pid) return itsRun === run ? 'running' : 'ended';
  try {
    process.kill(Number(pid), 0);
    return 'running';
  } catch (error) {
    return systemCodeOf(error) === 'ESRCH' ? 'ended' : 'running';
  }
}

/** How long nothing has been written to the draft or into it. Zero if it is changing under this call. */
export function quietMsOf(draft: string): number {
  try {
    const names = lstatSync(draft).isDirectory() ? readdirSync(draft, { recursive: true, encoding: 'utf8' }) : [];
    const dates = ['', ...names].map((name) => lstatSync(join(draft, name)).mtimeMs);
    return Math.max(0, Date.now() - dates.reduce((latest, date) => Math.max(latest, date)));
  } catch {
    return 0;
  }
}

/** A draft whose writer is unknown counts as abandoned once it has been quiet for this long. */
export const abandonedAfterMs = 3600_000;
