<script lang="ts">
  import { untrack } from 'svelte';
  import { caseExtension } from '../server/contract/case-wording.ts';
  import { nameMerged } from '../server/contract/merged.ts';
  import OnDemand from './controls/OnDemand.svelte';
  import DropZone from './list/DropZone.svelte';
  import { Recorder, setRecorder } from './record/recorder.svelte.ts';
  import RecordingNotice from './record/RecordingNotice.svelte';
  import DecodeGate from './snapshot/DecodeGate.svelte';
  import SnapshotPage from './snapshot/SnapshotPage.svelte';
  import { address } from './state/address.svelte.ts';
  import { prefetchFirstScreen } from './state/first-screen.ts';
  import { session } from './state/session.svelte.ts';

  const snapshot = $derived(address.query.snapshot);
  const { pid, target } = $derived(address.query);
  const base = $derived(address.query.base);

  const areCases = $derived([snapshot, base].every((path) => path.endsWith(`.${caseExtension}`)));

  const loadComparePage = () => import('./compare/ComparePage.svelte');

  $effect.pre(() => {
    // If this fails, the place where the page would be says so.
    if (base) loadComparePage().catch(() => {});
    if (snapshot && !areCases) prefetchFirstScreen(untrack(() => address.query));
  });

  const recorder = setRecorder(new Recorder());

  // If this fails, so does every other request, and they say why.
  session.refresh().catch(() => {});
</script>

<svelte:head><title>{snapshot ? `${nameMerged(snapshot)} · dotflame` : 'dotflame'}</title></svelte:head>

<RecordingNotice {recorder} />
{#if snapshot}
  {#key snapshot}
    <DecodeGate {snapshot} versionName="version">
      {#if areCases}
        <OnDemand load={() => import('./case/CaseComparison.svelte')} props={{ snapshot, base }} />
      {:else if base}
        {#key base}<DecodeGate snapshot={base} versionName="baseVersion">
            <OnDemand load={loadComparePage} props={{ snapshot, base }} />
          </DecodeGate>{/key}
      {:else}
        <SnapshotPage {snapshot} />
      {/if}
    </DecodeGate>
  {/key}
{:else if pid}
  {#key `${pid} ${target}`}<OnDemand load={() => import('./live/LivePage.svelte')} props={{ pid, target }} />{/key}
{:else}
  <OnDemand load={() => import('./list/SnapshotList.svelte')} />
{/if}
{#if session.isOwner}<DropZone />{/if}
