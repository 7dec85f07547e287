<script lang="ts">
  import { plural } from '../../server/contract/format.ts';
  import { mergedPath } from '../../server/contract/merged.ts';
  import type { SnapshotList } from '../../server/contract/schemas/library.ts';
  import Message from '../controls/Message.svelte';
  import QueryInput from '../controls/QueryInput.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import WatchButton from '../live/WatchButton.svelte';
  import RecordButton from '../record/RecordButton.svelte';
  import { getRecorder } from '../record/recorder.svelte.ts';
  import TopBar from '../shell/TopBar.svelte';
  import { address, freshQuery } from '../state/address.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import AddFiles from './AddFiles.svelte';
  import CompareButton from './CompareButton.svelte';
  import EmptyFolder from './EmptyFolder.svelte';
  import RecoveredNotice from './RecoveredNotice.svelte';
  import { searchRows } from './rows.ts';
  import SnapshotTable from './SnapshotTable.svelte';
  import { ticks } from './ticks.svelte.ts';

  const list = new Remote<SnapshotList>(
    () => `${apiUrl('snapshots')}?partial=true`,
    (latest) => (latest?.isPartial ? 200 : 1000),
  );
  const recorder = getRecorder();
  const found = $derived(searchRows(list.value?.snapshots ?? [], address.query.search));
  /** In the order in which they were ticked. */
  const chosen = $derived(ticks.paths.flatMap((path) => list.value?.snapshots.find((row) => row.path === path) ?? []));
  // A search hides no row that a comparison would take.
  const rows = $derived([...new Set([...found, ...chosen])]);
  const openable = $derived(found.filter(({ problem }) => !problem));

  function merge(members: { path: string }[]): void {
    address.change(freshQuery({ snapshot: mergedPath(members.map(({ path }) => path).sort()) }));
    ticks.clear();
  }
</script>

<TopBar title="Snapshots">
  {#snippet details()}{list.value?.folder}{/snippet}
</TopBar>

<main class="panel">
  <div class="panel-head">
    {#if session.isOwner}<RecordButton {recorder} />{/if}
    <QueryInput name="search" label="Search snapshots" placeholder="Search snapshots" width="min(280px, 52vw)" />
    {#if list.value}<span class="muted">
        {plural(found.length, 'snapshot')}{list.value.isPartial ? ' so far' : ''}
      </span>{/if}
    <span class="spacer"></span>
    {#if chosen.length === 1}<span class="muted">Tick one more to compare</span>{/if}
    {#if chosen.length}<button class="plain link" onclick={() => ticks.clear()}>Untick {chosen.length}</button>{/if}
    <CompareButton {chosen} />
    {#if chosen.length > 1}
      <button onclick={() => merge(chosen)} title="Open them as one profile">Merge {chosen.length}</button>
    {:else if address.query.search && openable.length > 1}
      <button onclick={() => merge(openable)} title="Open all that match as one profile">
        Merge these {openable.length}
      </button>
    {/if}
    {#if session.isOwner}<WatchButton /><AddFiles />{/if}
  </div>
  <RecoveredNotice paths={list.value?.recovered ?? []} />
  <div class="panel-body">
    <RemoteContent remote={list}>
      {#snippet children({ snapshots, folder, isPartial })}
        {#if isPartial && !rows.length}
          <Message title="Reading the folder…" />
        {:else if !snapshots.length}
          <EmptyFolder {folder} onrecord={session.isOwner ? recorder.open : undefined} />
        {:else if !rows.length}
          <Message title="No snapshot matches this search" />
        {:else}
          <SnapshotTable {rows} />
        {/if}
      {/snippet}
    </RemoteContent>
  </div>
</main>

<style>
  main {
    width: min(1400px, 100% - min(32px, 4vw));
    margin: min(16px, 2vw) auto;
  }
  .panel-head {
    flex-wrap: wrap;
    padding-block: 8px;
  }
</style>
