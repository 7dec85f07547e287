<script lang="ts">
  import { firstEventsMb, firstPageRows } from '../../server/contract/defaults.ts';
  import { plural } from '../../server/contract/format.ts';
  import { pickQuery } from '../../server/contract/query.ts';
  import Message from '../controls/Message.svelte';
  import MoreRows from '../controls/MoreRows.svelte';
  import QueryInput from '../controls/QueryInput.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { rowKeys } from '../controls/row-keys.ts';
  import { scrollToTopOn } from '../controls/scroll-to-top.svelte.ts';
  import { address } from '../state/address.svelte.ts';
  import { PagedRows } from '../state/paged-rows.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import { formatEventTime, shortProvider, threadLabel } from './event-format.ts';

  /** Given while the whole trace is read. Its events have no numbers yet, so none can be chosen. */
  let { wholeMb = 0 }: { wholeMb?: number } = $props();

  const isOfStart = $derived(wholeMb > 0);
  let megabytes = $state(firstEventsMb[0]);

  const paged = new PagedRows((page) =>
    apiUrl(
      isOfStart ? 'events/first' : 'events',
      pickQuery(address.query, ['snapshot', 'thread', 'range', 'eventProvider', 'eventName', 'eventFilter', 'regex']),
      { ...page, payloads: true, ...(isOfStart && { megabytes }) },
    ),
  );
  const list = $derived(paged.first.value);
  const rows = $derived(paged.rows);
  const hasActivities = $derived(rows.some(({ activity }) => activity));
  const chosen = $derived([address.query.eventProvider, address.query.eventName].filter(Boolean).join('/'));

  // Until a page is full. Beyond half of the trace, the whole list comes as soon.
  $effect(() => {
    const next = firstEventsMb.find((each) => each > megabytes && each < wholeMb / 2);
    if (next && list && !paged.first.isLoading && list.rowCount < firstPageRows) megabytes = next;
  });

  const toggle = (event: string): void =>
    void (isOfStart || address.change({ event: address.query.event === event ? '' : event }));
</script>

<section class="view" aria-label="Events" aria-busy={paged.first.isLoading}>
  <div class="panel-head">
    <h2 aria-live="polite">{list ? plural(list.rowCount, 'event') : 'Events'}{isOfStart ? ' so far' : ''}</h2>
    <span class="muted truncate spacer" title={chosen}>{chosen && `of ${shortProvider(chosen)}`}</span>
    <QueryInput
      name="eventFilter"
      label="Filter the events"
      placeholder={list?.hasPayloads === false ? 'Filter by name' : 'Filter by name or payload'}
      width="200px"
      offersRegex
    />
  </div>
  {#each list?.notices ?? [] as notice (notice)}<p class="notice" role="status">{notice}</p>{/each}
  <div class="panel-body" {@attach scrollToTopOn(() => list)}>
    <RemoteContent remote={paged.first}>
      {#snippet children({ rowCount, hasPayloads })}
        <table {@attach rowKeys}>
          <thead>
            <tr>
              <th scope="col" style:width={hasPayloads ? '28%' : undefined}>Event</th>
              <th scope="col" class="number" style:width="92px">Time, ms</th>
              <th scope="col" style:width={hasPayloads ? '16%' : '35%'}>Thread</th>
              {#if hasActivities}<th scope="col" style:width="90px">Activity</th>{/if}
              {#if hasPayloads}<th scope="col" class="payload">Payload</th>{/if}
            </tr>
          </thead>
          <tbody>
            {#each rows as { number, timeMs, provider, name, thread, activity, payload } (number)}
              {const isSelected = $derived(!isOfStart && address.query.event === String(number))}
              <tr class={[!isOfStart && 'choosable', isSelected && 'selected']} onclick={() => toggle(String(number))}>
                <td>
                  <button class="plain" data-row aria-pressed={isSelected} title="{provider}/{name}">
                    <span class="name truncate">{name}</span>
                    {#if !address.query.eventProvider}<span class="muted truncate">{shortProvider(provider)}</span>{/if}
                  </button>
                </td>
                <td class="number">{formatEventTime(timeMs)}</td>
                <td class="muted" title={threadLabel(thread)}>
                  <span class="thread">
                    <span class="truncate">{thread.name}</span>{thread.name.endsWith(thread.id) ? '' : thread.id}
                  </span>
                </td>
                {#if hasActivities}<td class="muted" title={activity}>{activity}</td>{/if}
                {#if hasPayloads}<td class="payload" title={payload}>{payload}</td>{/if}
              </tr>
            {/each}
          </tbody>
        </table>
        {#if !rowCount}<Message title="No events match{isOfStart ? ' so far' : ''}" />{/if}
        <MoreRows remaining={paged.remaining} onmore={paged.showMore} />
      {/snippet}
    </RemoteContent>
  </div>
  {#if list?.hasPayloads === false}<p class="panel-foot">Payloads are shown to the local user only.</p>{/if}
</section>

<style>
  table {
    font-size: 12px;
  }
  button {
    display: flex;
    width: 100%;
    min-height: 24px;
  }
  .name {
    flex: none;
    max-width: 100%;
  }
  .thread {
    display: flex;
    gap: 4px;
  }
  td.payload {
    white-space: pre;
  }
  @media (width < 520px) {
    table tr > td.payload {
      flex: 0 0 100%;
      padding-left: 6px;
    }
    th.payload,
    td.payload:empty {
      display: none;
    }
  }
</style>
