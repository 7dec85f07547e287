<script lang="ts">
  import type { Live } from '../../server/contract/schemas/counters.ts';
  import type { RecordingPreset } from '../../server/contract/schemas/recording.ts';
  import RecordButton from '../record/RecordButton.svelte';
  import { getRecorder } from '../record/recorder.svelte.ts';

  let { live, target }: { live: Live; target: string } = $props();

  const durationMs = 10_000;
  const labels: Partial<Record<RecordingPreset, string>> = {
    default: 'Record 10 s',
    requests: 'Record 10 s with requests',
    allocations: 'Record 10 s with allocations',
    heap: 'Take a heap snapshot',
    stacks: 'Show stacks',
  };
  const withoutSymptom: Record<Live['state'], string> = {
    starting: 'Waiting for the first counters…',
    watching: 'No symptom in the last seconds. A hang that uses nothing shows in no counter: the stacks would tell.',
    silent: 'The process sends no counters. It may be paused, or stuck in a collection: the stacks would tell.',
    ended: 'The process has ended. These are its last counters.',
  };

  const recorder = getRecorder();
  const isBusy = (preset: RecordingPreset): boolean =>
    recorder.isSending || (!!recorder.running && (preset !== 'stacks' || recorder.running.phase !== 'waiting'));
  const [first, ...others] = $derived(live.symptoms);

  function take(preset: RecordingPreset): void {
    recorder.open();
    void recorder.start({
      pid: live.pid,
      target,
      preset,
      durationMs: preset === 'heap' || preset === 'stacks' ? undefined : durationMs,
    });
  }
</script>

{#snippet step(preset: RecordingPreset, isPrimary = false)}
  <button class={{ primary: isPrimary }} disabled={isBusy(preset)} onclick={() => take(preset)}>
    {labels[preset]}
  </button>
{/snippet}

<section class="panel" aria-label="Symptoms">
  <div class="row">
    {#if first}
      <b>{first.title}.</b>{@render step(first.next, true)}
    {:else}
      <span class="muted" role="status">{withoutSymptom[live.state]}</span>
    {/if}
  </div>
  <p class="muted truncate">{others.map(({ title }) => `${title}.`).join(' ')}</p>
  <div class="row">
    {#if live.state !== 'ended'}
      {@render step('stacks')}{@render step('default')}
      {#if live.isWebServer}{@render step('requests')}{/if}
      {@render step('heap')}
    {/if}
    <RecordButton {recorder} label="Record when…" process={{ ...live, target }} isOffered={live.state !== 'ended'} />
  </div>
</section>

<style>
  section {
    flex: none;
    gap: 2px;
    padding: 10px 16px;
  }
  .row {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 6px 10px;
    min-height: 26px;
  }
  b {
    font-size: 14px;
    font-weight: 600;
  }
  /* Symptoms come and go, and the buttons below must not move. */
  p {
    min-height: 20px;
  }
</style>
