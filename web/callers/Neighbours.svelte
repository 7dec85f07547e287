<script lang="ts">
  import { formatValue } from '../../server/contract/format.ts';
  import { filterNames, pickQuery } from '../../server/contract/query.ts';
  import type { Callers } from '../../server/contract/schemas/views.ts';
  import Message from '../controls/Message.svelte';
  import MethodCell from '../controls/MethodCell.svelte';
  import MoreRows from '../controls/MoreRows.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { rowKeys } from '../controls/row-keys.ts';
  import ShareCell from '../controls/ShareCell.svelte';
  import { address } from '../state/address.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import { PagedRows } from '../state/paged-rows.svelte.ts';

  let { side }: { side: 'callers' | 'callees' } = $props();

  const paged = new PagedRows((page) =>
    apiUrl(side, pickQuery(address.query, [...filterNames, 'selected', 'group']), page),
  );
  const { subject, unit = 'milliseconds' } = $derived<Partial<Callers>>(paged.first.value ?? {});
  const title = $derived(side === 'callers' ? 'Callers' : 'Callees');
</script>

<section class="view {side}" aria-label={title} aria-busy={paged.first.isLoading}>
  <div class="panel-head">
    <h2 class="truncate spacer">{title}{subject && ` of ${subject.method.label}`}</h2>
    {#if subject}
      <span class="muted">
        {side === 'callers'
          ? `Total ${formatValue(subject.inclusive, unit)}`
          : `Own ${formatValue(subject.exclusive, unit)}`}
      </span>
    {/if}
  </div>
  <div class="panel-body">
    <RemoteContent remote={paged.first}>
      {#snippet children({ rowCount })}
        {#if subject && rowCount}
          <table {@attach rowKeys}>
            <thead>
              <tr>
                <th scope="col">Method</th>
                <th scope="col" class="number share-column" style:width="150px">Of its total</th>
              </tr>
            </thead>
            <tbody>
              {#each paged.rows as { method, inclusive }, index (index)}
                <tr
                  class="choosable"
                  onclick={() => method.name !== '<root>' && address.change({ selected: method.key })}
                >
                  <MethodCell {method} isFirst={!index} />
                  <ShareCell value={inclusive} whole={subject.inclusive} {unit} isUser={method.origin === 'user'} />
                </tr>
              {/each}
            </tbody>
          </table>
          <MoreRows remaining={paged.remaining} onmore={paged.showMore} />
        {:else}
          <Message title={subject ? `No ${side} in this view` : 'The selection is not in this snapshot'} />
        {/if}
      {/snippet}
    </RemoteContent>
  </div>
</section>

<style>
  .callees {
    border-top: 1px solid var(--line);
  }
</style>
