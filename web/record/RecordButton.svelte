<script lang="ts">
  import Dialog from '../controls/Dialog.svelte';
  import type { Recorder } from './recorder.svelte.ts';
  import RecordForm from './RecordForm.svelte';
  import RecordProgress from './RecordProgress.svelte';

  interface Props {
    recorder: Recorder;
    label?: string;
    /** Without it, the form lets the user choose one. */
    process?: { pid: number; target: string; isWebServer: boolean };
    /** The dialog stays either way, since it tells how a recording ended. */
    isOffered?: boolean;
  }
  let { recorder, label = 'Diagnose', process, isOffered = true }: Props = $props();

  const busyLabel = $derived(
    recorder.running &&
      (recorder.running.phase === 'waiting'
        ? 'Waiting to record…'
        : recorder.running.preset === 'diagnose'
          ? 'Diagnosing…'
          : 'Recording…'),
  );
</script>

{#if isOffered}<button class={{ primary: !process }} onclick={recorder.open}>{busyLabel ?? label}</button>{/if}
{#if recorder.isOpen}
  <Dialog title="Diagnose or record a .NET program" onclose={recorder.close}>
    <div class="content">
      {#if recorder.problem}<p class="notice" role="alert">{recorder.problem.message}</p>{/if}
      {#if recorder.running}
        <RecordProgress recording={recorder.running} onstop={recorder.stop} />
      {:else if recorder.outcome?.snapshot}
        <p role="status">Saved as <b>{recorder.saved.join(', ')}</b></p>
        {#each recorder.outcome.notes as note (note)}<p class="notice">{note}</p>{/each}
        <button class="primary" onclick={recorder.openSnapshot}>
          Open the {recorder.saved.length > 1 ? 'last ' : ''}snapshot
        </button>
      {:else}
        <RecordForm {process} isSending={recorder.isSending} onstart={recorder.start} />
      {/if}
    </div>
  </Dialog>
{/if}

<style>
  .content {
    display: flex;
    flex-direction: column;
    gap: 12px;
  }
  .content > :global(button) {
    align-self: end;
  }
</style>
