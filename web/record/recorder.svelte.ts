import { createContext } from 'svelte';
import type { Problem } from '../../server/contract/schemas/basics.ts';
import type { LatestRecording, RecordingRequest, RecordingStatus } from '../../server/contract/schemas/recording.ts';
import { address, freshQuery } from '../state/address.svelte.ts';
import { post, toProblem } from '../state/api.ts';
import { apiUrl } from '../state/routes.ts';
import { Remote } from '../state/remote.svelte.ts';
import { session } from '../state/session.svelte.ts';

const dismissedKey = 'dotflame-dismissed-recording';

/** The server's recording, which is followed on every page. Create it while the app starts. */
export class Recorder {
  isOpen = $state(false);
  isSending = $state(false);
  private refusal = $state.raw<Problem>();
  /** A recording that had ended before this page saw it is old news, unless it failed and nobody was told. */
  private followedId = $state<string>();
  private dismissedId = $state(localStorage.getItem(dismissedKey));
  private readonly latest = new Remote(
    () => (session.isOwner ? apiUrl('recording') : undefined),
    (answer) => (answer?.recording && !answer.recording.outcome ? 300 : 2000),
  );

  /** Or on a live view, which has the same dialog. */
  readonly isOnList = $derived(!address.query.snapshot);
  /** Then a return to the list must not jump to the new snapshot. */
  private wasAnnounced = false;
  /** The heap snapshot that a recording is to be compared with. */
  private comparison = $state.raw<{ recordingId?: string; base: string }>();

  constructor() {
    $effect(() => {
      const { running } = this;
      if (!running || running.id === this.followedId) return;
      this.followedId = running.id;
      this.refusal = undefined;
      this.isOpen = this.isOnList;
    });
    // Away from the list the user is at work, so the outcome is only announced.
    $effect(() => {
      const { outcome } = this;
      const askedFrom = this.latest.value?.recording?.check ?? this.base;
      if (outcome?.snapshot && askedFrom === address.query.snapshot) this.openSnapshot();
      else if (!this.isOnList) this.isOpen = false;
      else if (outcome && !outcome.snapshot && !outcome.problem) this.close();
      else if (outcome?.snapshot && !outcome.notes.length && !this.wasAnnounced && this.saved.length < 2)
        this.openSnapshot();
      else if (outcome) this.isOpen = true;
      this.wasAnnounced = !!outcome && (this.wasAnnounced || !this.isOnList);
    });
  }

  get running(): RecordingStatus | undefined {
    const recording = this.latest.value?.recording;
    return recording?.outcome ? undefined : recording;
  }

  get outcome(): RecordingStatus['outcome'] {
    const recording = this.latest.value?.recording;
    const isNews = recording?.outcome?.problem ? recording.id !== this.dismissedId : recording?.id === this.followedId;
    return isNews ? recording?.outcome : undefined;
  }

  /** Where the latest recording was made, and so where another of its kind is looked for. */
  get target(): string | undefined {
    return this.latest.value?.recording?.target;
  }

  get saved(): string[] {
    return this.latest.value?.recording?.saved ?? [];
  }

  get problem(): Problem | undefined {
    return this.refusal ?? (this.running ? this.latest.problem : this.outcome?.problem);
  }

  private get base(): string | undefined {
    return this.comparison?.recordingId === this.followedId ? this.comparison?.base : undefined;
  }

  open = (): void => {
    this.isOpen = true;
  };

  close = (): void => {
    this.isOpen = false;
    this.refusal = undefined;
    const recording = this.latest.value?.recording;
    if (!recording?.outcome) return;
    this.followedId = undefined;
    this.dismissedId = recording.id;
    localStorage.setItem(dismissedKey, recording.id);
  };

  openSnapshot = (): void => {
    address.change(freshQuery({ snapshot: this.outcome?.snapshot ?? '', base: this.base ?? '' }));
    this.close();
  };

  start = (request: RecordingRequest): Promise<void> => this.send(post(apiUrl('recording'), request));
  takeHeapToCompare = async (pid: number, base: string): Promise<void> => {
    await this.start({ pid, target: this.target, preset: 'heap' });
    if (!this.refusal) this.comparison = { recordingId: this.followedId, base };
  };

  saveNow = (): Promise<void> => this.send(post(apiUrl('recording/save')));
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

export const [getRecorder, setRecorder] = createContext<Recorder>();
