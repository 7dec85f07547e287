<script lang="ts">
  import type { Recorder } from './recorder.svelte.ts';

  let { recorder }: { recorder: Recorder } = $props();

  const outcome = $derived(recorder.isOpen || (recorder.isOnList && recorder.isOwn) ? undefined : recorder.outcome);
</script>

{#if outcome?.snapshot || outcome?.problem}
  <p class="notice" role={outcome.problem ? 'alert' : 'status'}>
    {#if outcome.problem}
      <b>The recording failed.</b> {outcome.problem.message}
    {:else}
      The recording was saved as <b>{outcome.snapshot}</b>. {outcome.notes.join(' ')}
      <button class="plain link" onclick={recorder.openSnapshot}>Open it</button>
    {/if}
    <button class="plain link" onclick={recorder.close}>Dismiss</button>
  </p>
{:else if recorder.lostCondition}
  <p class="notice" role="alert">
    dotflame was restarted, and no longer waits for <b>{recorder.lostCondition}</b>. To go on, set the condition again.
    <button class="plain link" onclick={recorder.close}>Dismiss</button>
  </p>
{/if}

<style>
  p {
    position: sticky;
    top: 0;
    z-index: 20;
  }
  p button.plain {
    margin-left: 8px;
  }
</style>
