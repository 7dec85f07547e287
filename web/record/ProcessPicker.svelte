<script lang="ts">
  import type { ProcessList } from '../../server/contract/schemas/recording.ts';
  import Message from '../controls/Message.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { apiUrl } from '../state/routes.ts';
  import { Remote } from '../state/remote.svelte.ts';

  type Process = ProcessList['processes'][number];

  let { pid = $bindable(), onpick }: { pid?: number; onpick?: (process: Process) => void } = $props();

  const list = new Remote(
    () => apiUrl('processes'),
    (answer) => answer && 2000,
  );
  let search = $state('');
  const rows = $derived(
    list.value?.processes.filter((each) =>
      `${each.name} ${each.pid} ${each.commandLine}`.toLowerCase().includes(search.trim().toLowerCase()),
    ) ?? [],
  );

  // Only a visible process can be recorded. One that is left alone when another ends is not chosen in its place.
  let hasChosenEnded = $state(false);
  $effect(() => {
    if (rows.some((each) => each.pid === pid)) return;
    if (pid !== undefined && !list.value?.processes.some((each) => each.pid === pid)) hasChosenEnded = true;
    const only = !hasChosenEnded && rows.length === 1 ? rows[0] : undefined;
    pid = only?.pid;
    if (only) onpick?.(only);
  });
</script>

<input type="search" aria-label="Search processes" placeholder="Search by name, id or command" bind:value={search} />
<div class="list">
  <RemoteContent remote={list}>
    {#snippet children({ processes })}
      {#each rows as row (row.pid)}
        <label title={row.commandLine}>
          <input type="radio" name="process" value={row.pid} bind:group={pid} onchange={() => onpick?.(row)} />
          <b class="truncate">{row.name}</b>
          <span class="number">{row.pid}</span>
          <span class="muted truncate">{row.commandLine}</span>
        </label>
      {:else}
        {#if processes.length}
          <Message title="No process matches this search" />
        {:else}
          <Message title="No .NET program of yours is running"><p>Start one, and it appears here.</p></Message>
        {/if}
      {/each}
    {/snippet}
  </RemoteContent>
</div>
{#if hasChosenEnded && pid === undefined}<p class="muted" role="status">The chosen process has ended.</p>{/if}

<style>
  input[type='search'] {
    width: 100%;
    margin-bottom: 6px;
  }
  .list {
    height: 170px;
    overflow: auto;
    border: 1px solid var(--line);
    border-radius: 5px;
  }
  label {
    display: grid;
    grid-template-columns: auto min(140px, 28vw) 56px minmax(0, 1fr);
    align-items: center;
    gap: 8px;
    padding: 4px 8px;
    cursor: pointer;
  }
  label:hover {
    background: var(--raised);
  }
  label:has(:checked) {
    background: var(--accent-wash);
  }
  input[type='radio'] {
    margin: 0;
  }
  b {
    font-weight: 600;
  }
</style>
