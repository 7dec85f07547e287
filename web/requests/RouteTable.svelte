<script lang="ts">
  import { formatCount, formatMs, formatShare, plural } from '../../server/contract/format.ts';
  import { pickQuery, type Query } from '../../server/contract/query.ts';
  import { describeStatusCodes, formatThreadWait } from '../../server/contract/route-cells.ts';
  import type { RouteRow } from '../../server/contract/schemas/requests.ts';
  import Legend from '../controls/Legend.svelte';
  import Message from '../controls/Message.svelte';
  import MoreRows from '../controls/MoreRows.svelte';
  import QueryInput from '../controls/QueryInput.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { rowKeys } from '../controls/row-keys.ts';
  import SortHeader from '../controls/SortHeader.svelte';
  import { address } from '../state/address.svelte.ts';
  import { PagedRows } from '../state/paged-rows.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import RowLink, { followRowLink } from './RowLink.svelte';
  import SplitBar from './SplitBar.svelte';
  import { formatLatency, legendOf } from './wording.ts';

  const paged = new PagedRows(
    (page) => apiUrl('requests', pickQuery(address.query, ['snapshot', 'range', 'routeSort', 'routeFilter']), page),
    ({ routeCount, routes }) => ({ rowCount: routeCount, rows: routes }),
  );
  const table = $derived(paged.first.value);
  const legend = $derived(legendOf(paged.rows.map(({ time }) => time)));
  const header = $derived({
    sort: address.query.routeSort,
    onsort: (routeSort: Query['routeSort']) => address.change({ routeSort }),
  });
  const percentiles = ['p50', 'p95', 'p99', 'max'] as const;
  const describeStream = ({ p50, max }: RouteRow): string =>
    p50 === null ? 'Streams, still open' : `Streams, open for ${formatMs(p50)} (median), up to ${formatLatency(max)}`;
</script>

<div class="view" aria-busy={paged.first.isLoading}>
  <div class="panel-head">
    <h2>{table ? plural(table.routeCount, 'route') : 'Routes'}</h2>
    <QueryInput name="routeFilter" label="Filter the routes" placeholder="Filter" width="160px" />
    <span class="spacer"></span>
    <Legend entries={legend} />
  </div>
  {#each table?.notices ?? [] as notice (notice)}<p class="notice" role="status">{notice}</p>{/each}
  {#each table?.missing ?? [] as { message }, index (index)}<p class="notice">{message}</p>{/each}
  <div class="panel-body">
    <RemoteContent remote={paged.first}>
      {#snippet children({ routeCount })}
        <table {@attach rowKeys}>
          <thead>
            <tr>
              <SortHeader label="Route" column="name" {...header} />
              <SortHeader label="Count" column="count" width="8.5%" numeric {...header} />
              <SortHeader label="Errors" column="errors" width="6.5%" numeric {...header} />
              <th scope="col" class="number" style:width="6.5%" title="Still open when the recording ended">Open</th>
              {#each percentiles as column (column)}
                <SortHeader label={column === 'max' ? 'Max' : column} {column} width="7%" numeric {...header} />
              {/each}
              <SortHeader label="Total" column="total" width="7%" numeric {...header} />
              {#if legend.length}<th scope="col" class="split" style:width="18%">Its time</th>{/if}
            </tr>
          </thead>
          <tbody>
            {#each paged.rows as route (route.name)}
              <tr class="choosable" onclick={followRowLink}>
                <td>
                  <RowLink request={route.name} text={route.name} />
                  {#if route.queued}<div class="muted remark">
                      First waits {formatThreadWait(route)} for a thread
                    </div>{/if}
                </td>
                <td
                  class="number"
                  title={route.untimed ? `${formatCount(route.untimed)} of them lost their end` : undefined}
                >
                  {formatCount(route.count)}
                </td>
                <td
                  class={['number', route.errors ? 'failed' : 'muted']}
                  title={describeStatusCodes(route) || undefined}
                >
                  {formatCount(route.errors)}
                </td>
                <td class={['number', !route.open && 'muted']}>{formatCount(route.open)}</td>
                {#if route.isStream}
                  <td class="number muted stream" colspan={percentiles.length + 1}>{describeStream(route)}</td>
                {:else}
                  {#each percentiles as column (column)}<td class="number">{formatLatency(route[column])}</td>{/each}
                  <td class="number">{formatMs(route.total)}</td>
                {/if}
                {#if legend.length}<td class="split"><SplitBar time={route.time} /></td>{/if}
              </tr>
            {/each}
          </tbody>
        </table>
        {#if !routeCount}
          <Message title="No routes here">
            <p>No requests were recorded, or none pass the filters.</p>
          </Message>
        {/if}
        <MoreRows remaining={paged.remaining} onmore={paged.showMore} />
      {/snippet}
    </RemoteContent>
  </div>
  {#if table?.unattributed}
    <p class="panel-foot">
      In the whole recording, {formatShare(table.unattributed.running)} of the running time belongs to no request, and for
      {formatShare(table.unattributed.awaiting)} of the time that requests awaited, the await is not known.
    </p>
  {/if}
</div>

<style>
  .failed {
    color: var(--danger);
    font-weight: 600;
  }
  .remark {
    margin-bottom: 3px;
    font-size: 12px;
  }
  .split {
    padding-inline: 18px 10px;
  }
  /* Eight figures do not fit one line of a narrow window: a row's counts and bar go above its latencies. */
  @media (width < 900px) {
    .panel-body > table,
    .panel-body > table > :is(thead, tbody) {
      display: block;
    }
    .panel-body > table > :is(thead, tbody) > tr {
      display: grid;
      grid-template-columns: repeat(5, minmax(0, 1fr));
      border-bottom: 1px solid var(--line);
    }
    tr > :global(:is(th, td)) {
      align-content: center;
      width: auto !important;
      border: 0;
    }
    tr > :global(:first-child) {
      grid-column: 1 / -1;
      font-weight: 600;
    }
    tr > :global(:nth-child(n + 5):nth-child(-n + 9)) {
      grid-row: 3;
    }
    .stream {
      grid-column: 1 / -1;
    }
    tr > .split.split {
      grid-row: 2;
      grid-column: 4 / span 2;
    }
  }
</style>
