<script lang="ts">
  import { getRecorder } from '../record/recorder.svelte.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { apiUrl } from '../state/routes.ts';

  let { snapshot, program = '' }: { snapshot: string; program?: string } = $props();

  const recorder = getRecorder();
  const name = $derived(program.replace(/\.(dll|exe)$/i, ''));
  const { target } = $derived(recorder);
  const list = new Remote(
    () => apiUrl('processes', { target }),
    (answer) => answer && 3000,
  );
  const running = $derived((!list.isLoading && list.value?.processes.filter((each) => each.name === name)) || []);
</script>

{#if recorder.running?.check === snapshot}
  <span class="muted truncate" role="status">{recorder.running.steps?.at(-1)}</span>
{:else if recorder.problem}
  <span class="notice truncate" role="alert" title={recorder.problem.message}>{recorder.problem.message}</span>
{/if}
{#each running as { pid } (pid)}
  <button
    class="primary"
    disabled={recorder.isSending || !!recorder.running}
    title="Repeats the same steps on {name} (process {pid}{target ? ` on ${target}` : ''})"
    onclick={() => recorder.start({ pid, target, preset: 'diagnose', check: snapshot })}
  >
    Check my fix in process {pid}{target ? ` on ${target}` : ''}
  </button>
{:else}
  <button disabled title="Start the new build of {name} first">Check my fix</button>
{/each}
