<script lang="ts">
  import { nameMerged } from '../server/contract/merged.ts';
  import { defaultQuery } from '../server/contract/query.ts';
  import OnDemand from './controls/OnDemand.svelte';
  import DropZone from './list/DropZone.svelte';
  import { Recorder, setRecorder } from './record/recorder.svelte.ts';
  import RecordingNotice from './record/RecordingNotice.svelte';
  import DecodeGate from './snapshot/DecodeGate.svelte';
  import SnapshotPage from './snapshot/SnapshotPage.svelte';
  import { address } from './state/address.svelte.ts';
  import { prefetch } from './state/api.ts';
  import { prefetchDrillDown } from './state/drill-down.ts';
  import { apiUrl } from './state/routes.ts';
  import { session } from './state/session.svelte.ts';

  const snapshot = $derived(address.query.snapshot);
  const pid = $derived(address.query.pid);
  const base = $derived(address.query.base);

  // The server works on the first screen while the page builds its panels.
  const { query } = address;
  if (query.snapshot && !query.base && query.view === defaultQuery.view) {
    prefetchDrillDown(query);
    prefetch(apiUrl('summary', { snapshot: query.snapshot, process: query.process }));
  }

  const recorder = setRecorder(new Recorder());

  // If this fails, so does every other request, and they say why.
  session.refresh().catch(() => {});
</script>

<svelte:head><title>{snapshot ? `${nameMerged(snapshot)} · dotflame` : 'dotflame'}</title></svelte:head>

<RecordingNotice {recorder} />
{#if snapshot}
  {#key snapshot}
    <DecodeGate {snapshot} versionName="version">
      {#if base}
        {#key base}<DecodeGate snapshot={base} versionName="baseVersion">
            <OnDemand load={() => import('./compare/ComparePage.svelte')} props={{ snapshot, base }} />
          </DecodeGate>{/key}
      {:else}
        <SnapshotPage {snapshot} />
      {/if}
    </DecodeGate>
  {/key}
{:else if pid}
  {#key pid}<OnDemand load={() => import('./live/LivePage.svelte')} props={{ pid }} />{/key}
{:else}
  <OnDemand load={() => import('./list/SnapshotList.svelte')} />
{/if}
{#if session.isOwner}<DropZone />{/if}
