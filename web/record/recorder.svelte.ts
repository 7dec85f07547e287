import type { Problem } from '../../server/contract/schemas/basics.ts';
import type { LatestRecording, RecordingRequest, RecordingStatus } from '../../server/contract/schemas/recording.ts';
import { address, freshQuery } from '../state/address.svelte.ts';
import { post, toProblem } from '../state/api.ts';
import { apiUrl } from '../state/routes.ts';
import { Remote } from '../state/remote.svelte.ts';
import { session } from '../state/session.svelte.ts';

/** The state of the server's recording, kept current by polling. Create it during component initialisation. */
export class Recorder {
  isOpen = $state(false);
  isSending = $state(false);
  private refusal = $state.raw<Problem>();
  /** The recording that this page started or saw running. The outcome of any other is not shown. */
  private followedId = $state<string>();
  private readonly latest = new Remote(
    () => (session.isOwner ? apiUrl('recording') : undefined),
    (answer) => (answer?.recording && !answer.recording.outcome ? 300 : 2000),
  );

  constructor() {
    $effect(() => {
      const { running } = this;
      if (!running || running.id === this.followedId) return;
      this.followedId = running.id;
      this.refusal = undefined;
      this.isOpen = true;
    });
    $effect(() => {
      const { outcome } = this;
      if (!outcome) return;
      if (outcome.snapshot && !outcome.notes.length) this.openSnapshot();
      else this.isOpen = true;
    });
  }

  get running(): RecordingStatus | undefined {
    const recording = this.latest.value?.recording;
    return recording?.outcome ? undefined : recording;
  }

  get outcome(): RecordingStatus['outcome'] {
    const recording = this.latest.value?.recording;
    return recording?.id === this.followedId ? recording?.outcome : undefined;
  }

  get problem(): Problem | undefined {
    return this.refusal ?? (this.running ? this.latest.problem : this.outcome?.problem);
  }

  open = (): void => {
    this.isOpen = true;
  };

  close = (): void => {
    this.isOpen = false;
    this.refusal = undefined;
    if (!this.running) this.followedId = undefined;
  };

  openSnapshot = (): void => address.change(freshQuery({ snapshot: this.outcome?.snapshot ?? '' }));
  start = (request: RecordingRequest): Promise<void> => this.send(post(apiUrl('recording'), request));
  stop = (): Promise<void> => this.send(post(apiUrl('recording/stop')));

  private async send(answer: Promise<LatestRecording>): Promise<void> {
    this.isSending = true;
    this.refusal = undefined;
    try {
      this.latest.value = await answer;
      this.followedId = this.latest.value.recording?.id;
    } catch (error) {
      this.refusal = toProblem(error);
    }
    this.isSending = false;
    this.latest.reload();
  }
}
