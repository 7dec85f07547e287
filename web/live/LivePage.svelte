<script lang="ts">
  import { plural } from '../../server/contract/format.ts';
  import type { Live } from '../../server/contract/schemas/counters.ts';
  import Message from '../controls/Message.svelte';
  import QueryLink from '../controls/QueryLink.svelte';
  import Charts from '../runtime/Charts.svelte';
  import Counters from '../runtime/Counters.svelte';
  import MemoryParts from '../runtime/MemoryParts.svelte';
  import TopBar from '../shell/TopBar.svelte';
  import { freshQuery } from '../state/address.svelte.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import NextSteps from './NextSteps.svelte';

  let { pid, target }: { pid: string; target: string } = $props();

  let showsAll = $state(false);
  const remote = new Remote<Live>(
    () => `${apiUrl('live', { pid, target })}${showsAll ? '&counters=true' : ''}`,
    (latest) => latest && 1000,
  );
  // The last readings of a process that has ended stay on the screen.
  let live = $state.raw<Live>();
  $effect(() => void (live = remote.value ?? live));
  const problem = $derived(remote.problem ?? live?.problem);
</script>

<TopBar title={live?.name ?? `Process ${pid}`} isShareable={false}>
  {#snippet details()}{#if live}process {pid}{target && ` on ${target}`} · {live.state === 'ended'
        ? 'ended'
        : 'live'}{/if}{/snippet}
</TopBar>

<main>
  {#if live}
    {const span = $derived({ startMs: live.startMs, endMs: live.endMs, isLive: true })}
    {#if problem}<p class="notice" role="alert">{problem.message}</p>{/if}
    {#each live.notes as note (note)}<p class="notice" role="status">{note}</p>{/each}
    <NextSteps {live} {target} />
    {#if live.counterCount}
      <section class="panel" aria-label="Counters">
        <Charts all={live.vitals} {...span} />
        <button aria-expanded={showsAll} onclick={() => (showsAll = !showsAll)}>
          {showsAll ? 'Hide the counters' : `Show all ${plural(live.counterCount, 'counter')}`}
        </button>
        {#if showsAll && live.counters}<Counters counters={live.counters} {...span} />{/if}
      </section>
    {/if}
    {#if live.memory}
      <section class="panel" aria-label="Resident memory"><MemoryParts memory={live.memory} {...span} /></section>
    {/if}
  {:else if problem}
    <Message title="This process cannot be watched" role="alert">
      <p>{problem.message}</p>
      <QueryLink to={freshQuery()}>All snapshots</QueryLink>
    </Message>
  {:else}
    <Message title="Connecting…" />
  {/if}
</main>

<style>
  main {
    display: flex;
    flex-direction: column;
    gap: 10px;
    padding: min(12px, 2vw);
    overflow: auto;
  }
  section {
    flex: none;
    gap: 12px;
    padding: 12px 16px;
  }
  button {
    align-self: start;
  }
</style>
