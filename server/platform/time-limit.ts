import { runInNewContext } from 'node:vm';
import { systemCodeOf } from '../contract/errors.ts';

/** Runs `work`, and stops it wherever it is once the time is up. False if it was stopped. */
export function runWithTimeout(limitMs: number, work: () => void): boolean {
  try {
    runInNewContext('work()', { work }, { timeout: limitMs });
    return true;
  } catch (error) {
    if (systemCodeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return false;
    throw error;
  }
}
