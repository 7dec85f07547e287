<script lang="ts">
  import type { SnapshotState } from '../../server/contract/schemas/library.ts';
  import Message from '../controls/Message.svelte';
  import ViewLink from '../controls/ViewLink.svelte';
  import TopBar from '../shell/TopBar.svelte';
  import { freshView } from '../state/address.svelte.ts';
  import { apiUrl, post } from '../state/api.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import SnapshotPage from './SnapshotPage.svelte';

  let { snapshot }: { snapshot: string } = $props();

  // While it decodes, the server holds each answer back for a moment, so asking again at once is no burden.
  const status = new Remote<SnapshotState>(
    () => apiUrl('status', { snapshot }),
    (latest) => (latest?.state === 'decoding' ? 0 : latest?.state === 'writing' ? 400 : 1500),
  );
  const state = $derived(status.value?.state);
  const problem = $derived(status.problem ?? status.value?.problem);

  // A failure of these shows in the status that follows.
  const tell = (route: string): Promise<void> => post(apiUrl(route, { snapshot })).then(status.reload, status.reload);
</script>

{#if state === 'ready' && status.problem?.code !== 'not-found'}
  {#key status.value?.version}<SnapshotPage {snapshot} />{/key}
{:else}
  <TopBar title={snapshot} />
  <main>
    {#if problem}
      <Message title="This snapshot did not open" role="alert">
        <p>{problem.message}</p>
        {#if state !== 'unsupported'}<button class="primary" onclick={() => tell('retry')}>Retry</button>{/if}
        <ViewLink to={freshView()}>All snapshots</ViewLink>
      </Message>
    {:else if state === 'writing'}
      <Message title="This file is still being written"><p>It opens by itself when it is complete.</p></Message>
    {:else}
      <Message title={state === 'decoding' ? 'Decoding…' : 'Opening…'}>
        {#if state === 'decoding'}
          <progress aria-label="Decoding" value={status.value?.progress ?? 0}></progress>
          <button onclick={() => tell('cancel')}>Cancel</button>
        {/if}
      </Message>
    {/if}
  </main>
{/if}

<style>
  main {
    padding-top: 18vh;
  }
  progress {
    width: 320px;
  }
</style>
