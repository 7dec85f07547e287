<script lang="ts">
  import type { Summary, ThreadList } from '../../server/contract/schemas/summary.ts';
  import QueryInput from '../controls/QueryInput.svelte';
  import FlamePanel from '../flame/FlamePanel.svelte';
  import HotspotPanel from '../hotspots/HotspotPanel.svelte';
  import TopBar from '../shell/TopBar.svelte';
  import { address } from '../state/address.svelte.ts';
  import { apiUrl } from '../state/api.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import Facts from './Facts.svelte';

  let { snapshot }: { snapshot: string } = $props();

  const summary = new Remote<Summary>(() => apiUrl('summary', { snapshot }));
  const threads = new Remote<ThreadList>(() => apiUrl('threads', { snapshot }, { limit: 1000 }));
</script>

<TopBar title={snapshot}>
  {#snippet details()}{#if summary.value}<Facts summary={summary.value} />{/if}{/snippet}
  {#snippet actions()}<a class="button" href={apiUrl('parse', { snapshot })} download>JSON</a>{/snippet}
</TopBar>

<main>
  {#each [...(summary.value?.warnings ?? []).map(({ message }) => message), ...address.problems] as message (message)}
    <p class="notice">{message}</p>
  {/each}
  <div class="toolbar">
    <select
      aria-label="Thread"
      value={address.query.thread[0] ?? ''}
      onchange={({ currentTarget: { value } }) => address.change({ thread: value ? [value] : [] })}
    >
      <option value="">All threads</option>
      {#each threads.value?.rows ?? [] as { id, name } (id)}<option value={id}>{name}</option>{/each}
    </select>
    <QueryInput name="search" label="Search methods" placeholder="Search methods" width="220px" />
  </div>
  <div class="panels">
    <FlamePanel />
    <div class="tables">
      <HotspotPanel table="exclusive" />
      <HotspotPanel table="inclusive" />
    </div>
  </div>
</main>

<style>
  main {
    display: flex;
    flex: 1;
    flex-direction: column;
    gap: 6px;
    min-height: 0;
    padding: 6px 8px 8px;
  }
  .toolbar {
    display: flex;
    align-items: center;
    gap: 8px;
  }
  .panels {
    display: grid;
    flex: 1;
    grid-template-columns: minmax(0, 1fr) clamp(430px, 42%, 800px);
    gap: 6px;
    min-height: 0;
  }
  .tables {
    display: grid;
    grid-template-rows: repeat(2, minmax(0, 1fr));
    gap: 6px;
    min-height: 0;
  }
</style>
