import { existsSync, renameSync, statSync, utimesSync } from 'node:fs';
import { formatShare } from '../contract/format.ts';
import { hasDefaultName, safeName } from './file-name.ts';
import { fileBeside, fitsLabel } from './launch-files.ts';
import { benchmarkOf, programOf } from './launchers.ts';
import type { SuspendedRuntime } from './launch.ts';
import type { Saved } from './recorder-process.ts';

export interface TreeChoice {
  /** Of the processes after the first, only those whose name fits are recorded. `*` stands for anything. */
  childMask?: string;
  /** The name or id of the process that gets the output's name. */
  process?: string;
  overwrite?: boolean;
}

export interface Member {
  pid: number;
  /** Its program or its benchmark, fit for a file's name. */
  name: string;
  /** The same, but unlike any other member's. */
  label: string;
  isWanted: boolean;
  isBenchmark: boolean;
}

const mostAtOnce = 16;
const mostInAll = 500;

const fitsMask = (name: string, mask: string): boolean =>
  new RegExp(
    `^${mask
      .replace(/\.(dll|exe)$/i, '')
      .replace(/[^\p{L}\p{N}*?]/gu, (sign) => `\\u{${sign.codePointAt(0)?.toString(16)}}`)
      .replace(/\*+/g, '.*')
      .replaceAll('?', '.')}$`,
    'iu',
  ).test(name);

/** Says which processes of a launch are recorded, and which of them the user means. */
export class ProcessTree {
  private readonly labels = new Set<string>();
  private running = 0;
  private leftOut = 0;

  constructor(private readonly choice: TreeChoice) {}

  /** Undefined for one that runs unrecorded. Call `leave` when a member's recording has ended. */
  admit({ pid, commandLine }: SuspendedRuntime): Member | undefined {
    const { childMask } = this.choice;
    const [program, benchmark] = [programOf(commandLine), benchmarkOf(commandLine)];
    const isWanted = !childMask || [program, benchmark ?? ''].some((name) => fitsMask(name, childMask));
    if (!isWanted && this.labels.size) return undefined;
    if (this.running >= mostAtOnce || this.labels.size >= mostInAll) return void this.leftOut++;
    const name = safeName(benchmark ?? program);
    let label = name;
    for (let copy = 2; this.labels.has(label.toLowerCase()); copy++) label = `${name}-${copy}`;
    this.labels.add(label.toLowerCase());
    this.running++;
    return { pid, name, label, isWanted, isBenchmark: !!benchmark };
  }

  leave(): void {
    this.running--;
  }

  /** Gives the first member's file to the one that did the work. The result has that one first. */
  arrange<Recorded extends Member & Saved>(members: Recorded[]): { ordered: Recorded[]; notes: string[] } {
    const { process: wanted } = this.choice;
    const notes = this.leftOut
      ? [
          `${this.leftOut} of the processes ran unrecorded, beyond ${mostAtOnce} at once or ${mostInAll} in all: --profile-child chooses.`,
        ]
      : [];
    // A benchmark's host is its harness, however much it computes. Of recordings that broke off, only the size is known.
    const ranked = members.toSorted(
      (a, b) =>
        +b.isWanted - +a.isWanted ||
        +b.isBenchmark - +a.isBenchmark ||
        (a.isBenchmark ? 0 : b.processorMs - a.processorMs || statSync(b.file).size - statSync(a.file).size),
    );
    const chosen = wanted
      ? ranked.find(({ pid, label }) => wanted === String(pid) || fitsLabel(label, wanted))
      : undefined;
    if (wanted && !chosen)
      notes.push(`No process was named ${wanted}: they were ${members.map(({ label }) => label).join(', ')}.`);
    const [first, main] = [members[0], chosen ?? ranked[0]];
    if (members.length < 2) return { ordered: members, notes };

    const { file } = first;
    // Where the user chose no name, a benchmark's own says more.
    const isKept = hasDefaultName(file) && main.isBenchmark;
    if (main !== first) {
      let aside = fileBeside(file, first.label);
      for (let copy = 2; !this.choice.overwrite && existsSync(aside); copy++)
        aside = fileBeside(file, `${first.label} (${copy})`);
      renameSync(file, (first.file = aside));
      if (!isKept) renameSync(main.file, (main.file = file));
    }
    // One date tells them from the files of an earlier launch with this output.
    const now = new Date();
    for (const member of members) utimesSync(member.file, now, now);
    const share = main.processorMs / members.reduce((sum, { processorMs }) => sum + processorMs, 0);
    const why = chosen
      ? ''
      : main.isBenchmark
        ? ', the first benchmark'
        : share
          ? `, which did ${formatShare(share)} of their work`
          : '';
    notes.push(
      `${members.length} processes were recorded, and this is ${main.name} (${main.pid})${why}; --process chooses another.`,
    );
    return { ordered: [main, ...members.filter((each) => each !== main)], notes };
  }
}
