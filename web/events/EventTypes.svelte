<script lang="ts">
  import { formatCount, formatShortCount } from '../../server/contract/format.ts';
  import { pickQuery } from '../../server/contract/query.ts';
  import MoreRows from '../controls/MoreRows.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { rowKeys } from '../controls/row-keys.ts';
  import { address } from '../state/address.svelte.ts';
  import { PagedRows } from '../state/paged-rows.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import { shortProvider } from './event-format.ts';

  const paged = new PagedRows((page) =>
    apiUrl(
      'events/types',
      pickQuery(address.query, ['snapshot', 'thread', 'range', 'eventProvider', 'eventName', 'eventFilter', 'regex']),
      {
        ...page,
        limit: 200,
        payloads: true,
      },
    ),
  );
  const rows = $derived(paged.rows);
</script>

{#snippet choice(eventProvider: string, eventName: string, label: string, count: number)}
  {const isChosen = $derived(address.query.eventProvider === eventProvider && address.query.eventName === eventName)}
  <tr class={['choosable', isChosen && 'selected']} onclick={() => address.change({ eventProvider, eventName })}>
    <td>
      <button
        class={['plain', eventName ? 'name' : 'provider']}
        data-row
        aria-pressed={isChosen}
        title={eventName ? `${eventProvider}/${eventName}` : eventProvider}
      >
        <span class="truncate">{label}</span>
      </button>
    </td>
    <td class="number muted" title={formatCount(count)}>{formatShortCount(count)}</td>
  </tr>
{/snippet}

<section class="view" aria-label="Event types" aria-busy={paged.first.isLoading}>
  <div class="panel-body">
    <RemoteContent remote={paged.first}>
      {#snippet children({ eventCount })}
        <!-- The wrapper keeps a row on one line on a phone. -->
        <div>
          <table {@attach rowKeys}>
            <thead>
              <tr>
                <th scope="col">Provider and name</th>
                <th scope="col" class="number" style:width="68px">Events</th>
              </tr>
            </thead>
            <tbody>
              {@render choice('', '', 'All events', eventCount)}
              {#each rows as { provider, providerCount, name, count }, index (`${provider}\n${name}`)}
                {#if provider !== rows[index - 1]?.provider}
                  {@render choice(provider, '', shortProvider(provider), providerCount)}
                {/if}
                {@render choice(provider, name, name, count)}
              {/each}
            </tbody>
          </table>
        </div>
        <MoreRows remaining={paged.remaining} onmore={paged.showMore} />
      {/snippet}
    </RemoteContent>
  </div>
</section>

<style>
  .panel-body {
    scroll-padding: 54px 0 30px;
  }
  table {
    font-size: 12px;
  }
  button {
    display: flex;
    width: 100%;
    min-height: 24px;
  }
  .provider {
    font-weight: 600;
  }
  .name span {
    padding-left: 12px;
  }
</style>
