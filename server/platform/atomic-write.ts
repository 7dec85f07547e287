import { rmSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { systemCodeOf } from '../contract/errors.ts';
import { newDraftIn } from './drafts.ts';

/** On Windows a virus scanner holds a new file for a moment, and a rename fails meanwhile. */
const retryDelaysMs = process.platform === 'win32' ? [20, 100, 400, 1500] : [];

const removal = { recursive: true, force: true, maxRetries: 3 };
const openDrafts = new Set<string>();
process.once('exit', () => openDrafts.forEach((draft) => rmSync(draft, removal)));

async function renameWithRetries(from: string, to: string): Promise<void> {
  for (const delayMs of retryDelaysMs) {
    try {
      return await rename(from, to);
    } catch (error) {
      if (!/^E(PERM|ACCES|BUSY)$/.test(systemCodeOf(error) ?? '')) throw error;
      await sleep(delayMs);
    }
  }
  await rename(from, to);
}

/**
 * Calls `write` to create a file or folder at `draft`, then renames it, so that `target` appears whole or not at all.
 * The default draft is hidden, so that no list of snapshots shows it, and does not outlast this process.
 */
export async function writeAtomically(
  target: string,
  write: (draft: string) => Promise<unknown>,
  draft = newDraftIn(dirname(target)),
): Promise<void> {
  openDrafts.add(draft);
  try {
    await write(draft);
    await renameWithRetries(draft, target);
  } finally {
    await rm(draft, removal);
    openDrafts.delete(draft);
  }
}
