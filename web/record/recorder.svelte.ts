import { createContext } from 'svelte';
import type { Problem } from '../../server/contract/schemas/basics.ts';
import type { LatestRecording, RecordingRequest, RecordingStatus } from '../../server/contract/schemas/recording.ts';
import { address, freshQuery } from '../state/address.svelte.ts';
import { post, toProblem } from '../state/api.ts';
import { apiUrl } from '../state/routes.ts';
import { Remote } from '../state/remote.svelte.ts';
import { session } from '../state/session.svelte.ts';
import { Stored } from '../state/stored.svelte.ts';

interface OwnRecording {
  id: string;
  /** The heap snapshot that it is to be compared with. */
  base?: string;
  isDialogClosed?: boolean;
}

/** The server's recording, which is followed on every page. Create it while the app starts. */
export class Recorder {
  isOpen = $state(false);
  isSending = $state(false);
  private refusal = $state.raw<Problem>();
  /** A recording that had ended before this page saw it is old news, unless it failed and nobody was told. */
  private followedId = $state<string>();
  private readonly dismissedId = new Stored<string>(localStorage, 'dotflame-dismissed');
  /** The one that this tab started or took up. Any other is only announced here. */
  private readonly own = new Stored<OwnRecording>(sessionStorage, 'dotflame-recording');
  /** The server forgets a condition when it restarts, so the browser remembers it. */
  private readonly armed = new Stored<string>(localStorage, 'dotflame-condition');
  private readonly latest = new Remote(
    () => (session.isOwner ? apiUrl('recording') : undefined),
    (answer) => (answer?.recording && !answer.recording.outcome ? 300 : 2000),
  );

  /** Or on a live view, which has the same dialog. */
  readonly isOnList = $derived(!address.query.snapshot);
  /** Then a return to the list must not jump to the new snapshot. */
  private wasAnnounced = false;

  constructor() {
    $effect(() => {
      const { running } = this;
      if (!running || running.id === this.followedId) return;
      this.followedId = running.id;
      this.refusal = undefined;
      if (this.isOwn) this.isOpen = this.isOnList && !this.own.value?.isDialogClosed;
    });
    $effect(() => {
      const { running } = this;
      if (this.latest.value?.recording) this.armed.value = running?.when && `${running.when} in ${running.name}`;
    });
    // Away from the list the user is at work, so the outcome is only announced.
    $effect(() => {
      const { outcome } = this;
      const askedFrom = this.latest.value?.recording?.check ?? this.base;
      if (this.isOwn && outcome?.snapshot && askedFrom === address.query.snapshot) this.openSnapshot();
      else if (!this.isOnList) this.isOpen = false;
      else if (!this.isOwn) return;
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
    const problem = recording?.outcome?.problem;
    const isNews =
      problem && problem.code !== 'cancelled'
        ? recording?.id !== this.dismissedId.value
        : recording?.id === this.followedId || !!this.base;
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

  get isOwn(): boolean {
    return !!this.own.value && this.own.value.id === this.latest.value?.recording?.id;
  }

  /** The condition that the server was waiting for when it ended. */
  get lostCondition(): string | undefined {
    return this.latest.value && !this.latest.value.recording ? this.armed.value : undefined;
  }

  private get base(): string | undefined {
    return this.isOwn ? this.own.value?.base : undefined;
  }

  open = (): void => {
    this.isOpen = true;
    if (this.running) this.own.value = { id: this.running.id, base: this.base };
  };

  close = (): void => {
    this.isOpen = false;
    this.refusal = undefined;
    const recording = this.latest.value?.recording;
    if (!recording) this.armed.value = undefined;
    this.own.value = this.running && this.own.value && { ...this.own.value, isDialogClosed: true };
    if (!recording?.outcome) return;
    this.followedId = undefined;
    this.dismissedId.value = recording.id;
  };

  openSnapshot = (): void => {
    address.change(freshQuery({ snapshot: this.outcome?.snapshot ?? '', base: this.base ?? '' }));
    this.close();
  };

  start = (request: RecordingRequest): Promise<void> => this.send(post(apiUrl('recording'), request));
  takeHeapToCompare = (pid: number, base: string): Promise<void> =>
    this.send(post(apiUrl('recording'), { pid, target: this.target, preset: 'heap' }), base);

  saveNow = (): Promise<void> => this.send(post(apiUrl('recording/save')));
  stop = (): Promise<void> => this.send(post(apiUrl('recording/stop')));

  private async send(answer: Promise<LatestRecording>, base?: string): Promise<void> {
    this.isSending = true;
    this.refusal = undefined;
    try {
      const { recording } = await answer;
      // Stacks that were taken beside a waiting condition are done when they are answered, and are never the latest.
      const beside = this.running && this.running.id !== recording?.id ? recording?.outcome : undefined;
      if (beside?.snapshot) address.change(freshQuery({ snapshot: beside.snapshot }));
      else if (beside) this.refusal = beside.problem;
      else {
        this.latest.value = { recording };
        this.followedId = recording?.id;
        this.own.value = recording && { id: recording.id, base };
      }
    } catch (error) {
      this.refusal = toProblem(error);
    }
    this.isSending = false;
    this.latest.reload();
  }
}

export const [getRecorder, setRecorder] = createContext<Recorder>();
