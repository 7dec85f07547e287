import { join } from 'node:path';
import { pickBuild } from '../contract/builds.ts';
import { defaultQuery } from '../contract/query.ts';
import type { Preview } from '../contract/schemas/library.ts';
import type { Decodes } from '../library/decodes.ts';
import type { Snapshot } from '../library/snapshot.ts';
import type { Engine } from './engine.ts';
import { keepAnswer, readAnswer } from './first-screen.ts';

/** Work for the list stops when nobody has asked for it for this long. */
const interestMs = 10_000;

/** What the list says of decoded snapshots. It is kept in their cache entries, as a first screen's answers are. */
export class Previews {
  /** By cache entry. */
  private readonly known = new Map<string, Preview>();
  private readonly learning = new Map<string, Promise<void>>();
  private catchingUp?: Promise<void>;
  private askedAtMs = 0;
  private readonly closing = new AbortController();

  constructor(
    private readonly engine: Engine,
    private readonly decodes: Decodes,
  ) {}

  of(snapshot: Snapshot): Preview | undefined {
    return this.known.get(this.decodes.cache.entryOf(snapshot));
  }

  /** Learns those that are not known yet, one at a time. Undefined if all are. */
  catchUp(decoded: Snapshot[]): Promise<void> | undefined {
    this.askedAtMs = Date.now();
    const unknown = decoded.filter((snapshot) => !this.of(snapshot));
    if (!unknown.length) return undefined;
    return (this.catchingUp ??= this.learnAll(unknown).finally(() => (this.catchingUp = undefined)));
  }

  learn(snapshot: Snapshot): Promise<void> {
    const entry = this.decodes.cache.entryOf(snapshot);
    const learning =
      this.learning.get(entry) ?? this.recallOrCompute(snapshot, entry).finally(() => this.learning.delete(entry));
    this.learning.set(entry, learning);
    return learning;
  }

  /** A question to an engine that has closed would start its worker again, and keep the process alive. */
  close(): void {
    this.closing.abort();
  }

  private async learnAll(snapshots: Snapshot[]): Promise<void> {
    // The kept ones first, so that they do not wait for a large snapshot to load.
    for (const snapshot of snapshots) await this.recall(this.decodes.cache.entryOf(snapshot));
    for (const snapshot of snapshots)
      if (Date.now() - this.askedAtMs < interestMs && !this.of(snapshot)) await this.learn(snapshot);
  }

  private async recall(entry: string): Promise<boolean> {
    const kept = await readAnswer(join(entry, 'preview'));
    if (kept) this.known.set(entry, JSON.parse(kept.toString()) as Preview);
    return kept !== undefined;
  }

  private async recallOrCompute(snapshot: Snapshot, entry: string): Promise<void> {
    const { signal } = this.closing;
    if (signal.aborted || (await this.recall(entry)) || this.decodes.stateOf(snapshot).state !== 'ready') return;
    try {
      const query = { ...defaultQuery, snapshot: snapshot.path };
      const { description } = await this.engine.run('summary', [snapshot], query, {}, signal);
      const first = (
        await this.engine.run(snapshot.format === 'case' ? 'case' : 'findings', [snapshot], query, {}, signal)
      ).findings.at(0);
      const preview = {
        ...pickBuild(description),
        durationMs: description.durationMs,
        finding: first && { title: first.title, isUncertain: first.isUncertain },
      };
      await keepAnswer(join(entry, 'preview'), JSON.stringify(preview));
      this.known.set(entry, preview);
    } catch {
      // Opening it says what is wrong, and tries this again.
      this.known.set(entry, {});
    }
  }
}
