import type { Problem } from '../../contract/schemas/basics.ts';
import { limits } from '../../model/limits.ts';
import { counted, unreadable } from './problems.ts';

const mostListed = 10;

/** The lines that a reader leaves out, to be reported by their numbers. */
export class SkippedLines {
  count = 0;
  /** The reader counts these, so that a long file is not refused for a small share of bad lines. */
  readCount = 0;
  private readonly listed: number[] = [];

  constructor(
    private readonly lacking: string,
    private readonly remedy: string,
    private readonly noun = 'line',
  ) {}

  add(number: number): void {
    if (this.count++ < mostListed) this.listed.push(number);
    const { most, of } = limits.skippedLines;
    if (this.count > most && this.count > this.readCount)
      throw unreadable(
        `The file exceeds the limit of ${most.toLocaleString('en-US')} ${of}. It has ${this.describe()}`,
      );
  }

  /** For a file of which nothing else is left. */
  refusal(): Error {
    return unreadable(`Nothing in the file can be read: it has ${this.describe()}`);
  }

  warnings(): Problem[] {
    return this.count ? [{ code: 'lines-skipped', message: `Left out ${this.describe()}` }] : [];
  }

  private describe(): string {
    const { count, noun } = this;
    const places = `${noun}${count > 1 ? 's' : ''} ${this.listed.join(', ')}${count > mostListed ? ' and more' : ''}`;
    return `${counted(count, noun)} ${this.lacking} (${places}); ${this.remedy}.`;
  }
}
