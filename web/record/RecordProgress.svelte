<script lang="ts">
  import { formatBytes, formatMs } from '../../server/contract/format.ts';
  import type { RecordingStatus } from '../../server/contract/schemas/recording.ts';
  import { getRecorder } from './recorder.svelte.ts';

  let { recording, onstop }: { recording: RecordingStatus; onstop: () => void } = $props();
  const { name, pid, phase, elapsedMs, durationMs, sizeBytes, preset, waiting, saved, count } = $derived(recording);
  const where = $derived(`process ${pid}${recording.target ? ` on ${recording.target}` : ''}`);
  const { saveNow } = getRecorder();

  const isHeap = $derived(preset === 'heap');
  const activities = $derived(
    isHeap
      ? { starting: 'Attaching to', recording: 'Reading the heap of', finishing: 'Saving the heap of' }
      : {
          starting: preset === 'stacks' ? 'Reading the stacks of' : 'Attaching to',
          recording: 'Recording',
          finishing: 'Collecting method names from',
        },
  );

  function clock(timeMs: number): string {
    const seconds = Math.floor(timeMs / 1000);
    return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
  }
</script>

{#if phase === 'waiting'}
  <p role="status">Watching <b>{name}</b> <span class="muted">({where})</span></p>
  <p class="figures">
    <span>{waiting}</span>{#if count && count > 1}<span>{saved.length} of {count} saved</span>{/if}
  </p>
  <p class="muted">The waiting goes on if you close this dialog or the page.</p>
  {#if recording.isArmed}
    <p class="armed">
      <span>The last {formatMs(recording.beforeMs ?? 0)} are kept, and saved too if the program ends.</span>
      <button onclick={saveNow}>Save now</button>
    </p>
  {/if}
  <button class="primary" onclick={onstop}>Stop waiting</button>
{:else if preset === 'diagnose'}
  <p role="status">Diagnosing <b>{name}</b> <span class="muted">({where})</span></p>
  <progress aria-label="Diagnosing"></progress>
  <ol aria-label="Steps">
    {#each recording.steps ?? [] as step, index (index)}<li>{step}</li>{/each}
  </ol>
  <button class="primary" onclick={onstop}>Stop, and keep what is known</button>
{:else}
  <p role="status">{activities[phase]} <b>{name}</b> <span class="muted">({where})</span></p>
  {#if durationMs && phase === 'recording'}
    <progress aria-label="Recording" value={elapsedMs} max={durationMs}></progress>
  {:else}
    <progress aria-label="Recording"></progress>
  {/if}
  {#if preset !== 'stacks'}
    <p class="figures">
      <span role="timer">
        {clock(elapsedMs)}{durationMs ? ` of ${clock(durationMs)}` : isHeap ? '' : ', until stopped'}
      </span>
      <span>{formatBytes(sizeBytes)}</span>
    </p>
    <p class="muted">The recording goes on if you close this dialog or the page.</p>
    <button class="primary" disabled={phase === 'finishing'} onclick={onstop}>
      {isHeap ? 'Cancel' : 'Stop and open'}
    </button>
  {/if}
{/if}

<style>
  progress {
    width: 100%;
  }
  .armed {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 12px;
  }
  .armed button {
    flex: none;
  }
  .figures {
    display: flex;
    justify-content: space-between;
    font-size: 15px;
    font-variant-numeric: tabular-nums;
  }
</style>
