<script lang="ts">
  import { plural } from '../../server/contract/format.ts';
  import Message from '../controls/Message.svelte';
  import QueryInput from '../controls/QueryInput.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import RecordButton from '../record/RecordButton.svelte';
  import { getRecorder } from '../record/recorder.svelte.ts';
  import TopBar from '../shell/TopBar.svelte';
  import { address, freshQuery } from '../state/address.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import AddFiles from './AddFiles.svelte';
  import EmptyFolder from './EmptyFolder.svelte';
  import SnapshotTable from './SnapshotTable.svelte';

  const list = new Remote(
    () => apiUrl('snapshots'),
    () => 1000,
  );
  const recorder = getRecorder();
  const search = $derived(address.query.search.trim().toLowerCase());
  const rows = $derived(
    list.value?.snapshots.filter(({ path, format }) => `${path} ${format}`.toLowerCase().includes(search)) ?? [],
  );

  let ticked = $state<string[]>([]);
  /** Newest first, as the server lists them. */
  const chosen = $derived(list.value?.snapshots.filter(({ path }) => ticked.includes(path)) ?? []);
  // Prefetches the graphs of both ticked snapshots, so that a large one is in memory by the time Compare is pressed.
  for (const index of [0, 1])
    new Remote(() =>
      chosen[index]?.state === 'ready' ? apiUrl('graph', { snapshot: chosen[index].path }) : undefined,
    );
  function compare(): void {
    // The older file is the base. Files copied together have dates in no useful order, so then the first one ticked is.
    const areCopies = Date.parse(chosen[0].modifiedAt) - Date.parse(chosen[1].modifiedAt) < 5000;
    const [base, snapshot] = areCopies ? ticked : [chosen[1].path, chosen[0].path];
    address.change(freshQuery({ snapshot, base }));
  }
</script>

<TopBar title="Snapshots">
  {#snippet details()}{list.value?.folder}{/snippet}
</TopBar>

<main class="panel">
  <div class="panel-head">
    <QueryInput name="search" label="Search snapshots" placeholder="Search snapshots" width="280px" />
    {#if list.value}<span class="muted">{plural(rows.length, 'snapshot')}</span>{/if}
    <span class="spacer"></span>
    {#if chosen.length === 1}<span class="muted">Tick one more to compare</span>{/if}
    <button disabled={chosen.length !== 2} onclick={compare} title="Tick two snapshots">Compare</button>
    {#if session.isOwner}<AddFiles /><RecordButton {recorder} />{/if}
  </div>
  <div class="panel-body">
    <RemoteContent remote={list}>
      {#snippet children({ snapshots, folder })}
        {#if !snapshots.length}
          <EmptyFolder {folder} onrecord={session.isOwner ? recorder.open : undefined} />
        {:else if !rows.length}
          <Message title="No snapshot matches this search" />
        {:else}
          <SnapshotTable {rows} bind:ticked />
        {/if}
      {/snippet}
    </RemoteContent>
  </div>
</main>

<style>
  main {
    width: min(1100px, 100% - 32px);
    margin: 16px auto;
  }
  .panel-head {
    padding-block: 8px;
  }
</style>
