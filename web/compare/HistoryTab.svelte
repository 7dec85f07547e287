<script lang="ts" module>
  import type { Tab } from '../snapshot/tabs.ts';

  export const tab: Tab = { id: 'history', label: 'History', order: 6, isOffered: () => false };
</script>

<script lang="ts">
  import { formatShare, plural } from '../../server/contract/format.ts';
  import { filterNames, pickQuery } from '../../server/contract/query.ts';
  import type { History } from '../../server/contract/schemas/comparison.ts';
  import Message from '../controls/Message.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import QueryLink from '../controls/QueryLink.svelte';
  import { address, freshQuery } from '../state/address.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import { Remote } from '../state/remote.svelte.ts';

  const isPending = ({ state }: History['points'][number]): boolean => state === 'pending';
  const remote = new Remote(
    () => apiUrl('history', pickQuery(address.query, [...filterNames, 'selected'])),
    (latest) => (latest?.points.some(isPending) ? 400 : undefined),
  );
  const percent = (share = 0): string =>
    `${(100 * share) / Math.max(1e-9, ...(remote.value?.points.map(({ inclusive = 0 }) => inclusive) ?? []))}%`;
</script>

<section class="view" aria-label="History" aria-busy={remote.isLoading}>
  <RemoteContent {remote}>
    {#snippet children({ method, points, snapshotCount })}
      {#if method}
        <div class="panel-head">
          <h2 class="truncate spacer">{method.label}</h2>
          <span class="muted">
            {points.length < snapshotCount ? `The newest ${points.length} of ` : ''}{plural(snapshotCount, 'snapshot')},
            oldest first
          </span>
        </div>
        <div class="panel-body">
          <table>
            <thead>
              <tr>
                <th scope="col">Snapshot</th>
                <th scope="col" style:width="28%">Share</th>
                <th scope="col" class="number" style:width="58px">Total</th>
                <th scope="col" class="number" style:width="58px">Own</th>
                <th scope="col" style:width="76px"><span class="visually-hidden">Compare</span></th>
              </tr>
            </thead>
            <tbody>
              {#each points as { path, modifiedAt, state, inclusive, exclusive } (path)}
                {const snapshot = $derived(address.query.snapshot)}
                <tr class={{ selected: path === snapshot }}>
                  <td title={new Date(modifiedAt).toLocaleString()}>{path.slice(path.lastIndexOf('/') + 1)}</td>
                  {#if state === 'known'}
                    <td>
                      <div class="bar" style:width={percent(inclusive)}></div>
                      <div class="bar own" style:width={percent(exclusive)}></div>
                    </td>
                    <td class="number">{formatShare(inclusive ?? 0)}</td>
                    <td class="number muted">{formatShare(exclusive ?? 0)}</td>
                  {:else}
                    <td colspan="3" class="muted">{state === 'pending' ? 'Decoding…' : 'No data'}</td>
                  {/if}
                  <td>
                    {#if path !== snapshot && state === 'known'}<QueryLink to={freshQuery({ snapshot, base: path })}>
                        Compare
                      </QueryLink>{/if}
                  </td>
                </tr>
              {/each}
            </tbody>
          </table>
        </div>
      {:else}
        <Message title="Choose a method">
          <p>Click a row of a hotspot table to see its share in every snapshot of this folder.</p>
        </Message>
      {/if}
    {/snippet}
  </RemoteContent>
</section>

<style>
  td {
    height: 26px;
  }
  .bar {
    height: 12px;
    border-radius: 2px;
    background: var(--bar-user);
  }
  .own {
    margin-top: -12px;
    background: var(--running);
  }
</style>
