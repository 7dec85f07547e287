<script lang="ts">
  import type { Description } from '../../server/contract/schemas/summary.ts';
  import { getRecorder } from '../record/recorder.svelte.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import { session } from '../state/session.svelte.ts';

  let { snapshot, process }: { snapshot: string; process: Description } = $props();

  const recorder = getRecorder();
  const { target } = $derived(recorder);
  const list = new Remote(() => (session.isOwner && process.processId ? apiUrl('processes', { target }) : undefined));
  // Another program may have the id by now.
  const running = $derived(
    list.value?.processes.find(
      ({ pid, name }) => pid === process.processId && name === process.program?.replace(/\.(dll|exe)$/i, ''),
    ),
  );
  let wasAsked = $state(false);

  function take(pid: number): void {
    wasAsked = true;
    void recorder.takeHeapToCompare(pid, snapshot);
  }
</script>

{#if running}
  {#if wasAsked && recorder.problem && !recorder.outcome}
    <span class="notice truncate" role="alert" title={recorder.problem.message}>{recorder.problem.message}</span>
  {/if}
  <button
    class="primary"
    disabled={recorder.isSending || !!recorder.running}
    title="{running.name} (process {running.pid}) pauses meanwhile"
    onclick={() => take(running.pid)}
  >
    {wasAsked && recorder.running ? 'Taking another…' : 'Take another and compare'}
  </button>
{/if}
