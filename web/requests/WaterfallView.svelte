<script lang="ts">
  import { pickQuery } from '../../server/contract/query.ts';
  import type { RequestRow } from '../../server/contract/schemas/requests.ts';
  import Message from '../controls/Message.svelte';
  import MoreRows from '../controls/MoreRows.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { rowKeys } from '../controls/row-keys.ts';
  import { formatInstant } from '../controls/time-ticks.ts';
  import TimeAxis from '../controls/TimeAxis.svelte';
  import { address } from '../state/address.svelte.ts';
  import { PagedRows } from '../state/paged-rows.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import Facts from './Facts.svelte';
  import RequestHead from './RequestHead.svelte';
  import WaterfallRow from './WaterfallRow.svelte';
  import { formatDuration, statusLabels } from './wording.ts';

  let { metrics }: { metrics: string[] } = $props();

  const paged = new PagedRows((page) =>
    apiUrl('requests/waterfall', pickQuery(address.query, ['snapshot', 'request']), page),
  );
  const waterfall = $derived(paged.first.value);

  // A call that was not awaited can outlast its request.
  const lengthMs = $derived(
    paged.rows.reduce(
      (longest, { startMs, durationMs, status }) => Math.max(longest, startMs + (status === 'open' ? 0 : durationMs)),
      waterfall?.request?.durationMs ?? 0,
    ),
  );

  const figuresOf = (request: RequestRow): [string, string][] =>
    Object.entries({
      Path: request.path ?? '',
      [request.isStream ? 'Open for' : 'Latency']: formatDuration(request),
      Started: formatInstant(request.startMs, 1, 1000),
      Status: [request.statusCode, statusLabels[request.status]].filter(Boolean).join(', '),
    }).filter(([, value]) => value);
</script>

<div class="view" aria-busy={paged.first.isLoading}>
  <RequestHead {metrics} isStream={waterfall?.request?.isStream} />
  {#each waterfall?.notices ?? [] as notice (notice)}<p class="notice" role="status">{notice}</p>{/each}
  {#if waterfall?.request}<Facts figures={figuresOf(waterfall.request)} time={waterfall.request.time} />{/if}
  <div class="panel-body">
    <RemoteContent remote={paged.first}>
      {#snippet children({ request, rowCount })}
        {#if !request}
          <Message title="No such request"><p>Go back to its route for those that there are.</p></Message>
        {:else if !rowCount}
          <Message title="Nothing to show"><p>No calls, awaits or time on threads were recorded for it.</p></Message>
        {:else}
          <table aria-label="Waterfall" {@attach rowKeys}>
            <thead>
              <tr>
                <th scope="col" style:width="46%">Call, await or thread</th>
                <th scope="col" class="number duration" style:width="76px">Duration</th>
                <th scope="col">
                  <span class="visually-hidden">Since the request started</span>
                  <TimeAxis startMs={0} endMs={lengthMs} />
                </th>
              </tr>
            </thead>
            <tbody>
              {#each paged.rows as row, index (index)}<WaterfallRow {row} {lengthMs} />{/each}
            </tbody>
          </table>
          <MoreRows remaining={paged.remaining} onmore={paged.showMore} />
        {/if}
      {/snippet}
    </RemoteContent>
  </div>
</div>

<style>
  /* The axis and the bars must start at the same place, also where a phone's table pads headings less. */
  table :global(tr > :is(th, td):nth-child(3)) {
    padding-inline: 6px 10px !important;
  }
  table :global(.duration) {
    flex: 0 0 64px !important;
  }
</style>
