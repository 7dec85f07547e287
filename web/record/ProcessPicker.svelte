<script lang="ts">
  import type { ProcessList } from '../../server/contract/schemas/recording.ts';
  import Message from '../controls/Message.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { apiUrl } from '../state/routes.ts';
  import { Remote } from '../state/remote.svelte.ts';

  type Process = ProcessList['processes'][number];

  interface Props {
    pid?: number;
    /** Empty for the server's own machine. */
    target: string;
    onpick?: (process: Process) => void;
  }
  let { pid = $bindable(), target = $bindable(), onpick }: Props = $props();

  const targets = new Remote(() => apiUrl('targets'));
  const list = new Remote(
    () => apiUrl('processes', { target }),
    (answer) => answer && 2000,
  );
  // Another machine's ids must never stand for this one's.
  const processes = $derived(list.isLoading ? [] : (list.value?.processes ?? []));
  let search = $state('');
  const rows = $derived(
    processes.filter((each) =>
      `${each.name} ${each.pid} ${each.container ?? ''} ${each.commandLine}`
        .toLowerCase()
        .includes(search.trim().toLowerCase()),
    ),
  );

  // Only a visible process can be recorded. One that is left alone when another ends is not chosen in its place.
  let hasChosenEnded = $state(false);
  $effect(() => {
    if (rows.some((each) => each.pid === pid)) return;
    if (pid !== undefined && !processes.some((each) => each.pid === pid)) hasChosenEnded = true;
    const only = !hasChosenEnded && rows.length === 1 ? rows[0] : undefined;
    pid = only?.pid;
    if (only) onpick?.(only);
  });
</script>

{#if targets.value?.targets.length}
  <select aria-label="Where it runs" bind:value={target} onchange={() => ([pid, hasChosenEnded] = [undefined, false])}>
    <option value="">This machine</option>
    {#each new Set(targets.value.targets) as name (name)}<option value={name}>{name}</option>{/each}
  </select>
{/if}
<input type="search" aria-label="Search processes" placeholder="Search by name, id or command" bind:value={search} />
<div class="list">
  {#if list.isLoading && target}
    <Message title="Connecting…"><p>The first time, the recorder is built, which takes about a minute.</p></Message>
  {:else if !list.isLoading}
    <RemoteContent remote={list}>
      {#snippet children({ unreachable })}
        {#each rows as row (row.pid)}
          <label title={row.commandLine}>
            <input type="radio" name="process" value={row.pid} bind:group={pid} onchange={() => onpick?.(row)} />
            <b class="truncate">{row.name}</b>
            <span class="number">{row.pid}</span>
            <span class="muted truncate">
              {#if row.container}<b>{row.container}</b>{/if}
              {row.commandLine}
            </span>
          </label>
        {:else}
          {#if processes.length}
            <Message title="No process matches this search" />
          {:else if !unreachable.length}
            <Message title="No .NET program of yours is running"><p>Start one, and it appears here.</p></Message>
          {/if}
        {/each}
        {#each unreachable as { pid, name, obstacle } (pid)}
          <p class="muted"><b>{name}</b> ({pid}) cannot be reached, because {obstacle}.</p>
        {/each}
      {/snippet}
    </RemoteContent>
  {/if}
</div>
{#if hasChosenEnded && pid === undefined}<p class="muted" role="status">The chosen process has ended.</p>{/if}

<style>
  .list p {
    margin: 4px 8px;
    overflow-wrap: anywhere;
  }
  select,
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
