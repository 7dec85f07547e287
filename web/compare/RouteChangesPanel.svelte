<script lang="ts">
  import { formatRatio } from '../../server/contract/format-change.ts';
  import { formatCount, formatMs } from '../../server/contract/format.ts';
  import { pickQuery } from '../../server/contract/query.ts';
  import { formatPerRequest } from '../../server/contract/route-cells.ts';
  import MoreRows from '../controls/MoreRows.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { rowKeys } from '../controls/row-keys.ts';
  import { reshape } from '../state/actions.ts';
  import { address } from '../state/address.svelte.ts';
  import { PagedRows } from '../state/paged-rows.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import { changeColour } from './change-colour.ts';

  const paged = new PagedRows(
    (page) => apiUrl('compare/routes', pickQuery(address.query, ['snapshot', 'base', 'range']), page),
    ({ routeCount, routes }) => ({ rowCount: routeCount, rows: routes }),
  );

  const allColumns = [
    ['p50', 'p50', formatMs],
    ['p95', 'p95', formatMs],
    ['p99', 'p99', formatMs],
    ['count', 'Count', formatCount],
    ['open', 'Still open', formatCount],
    ['errors', 'Errors', formatCount],
    ['callsPerRequest', 'Calls each', formatPerRequest],
  ] as const;
  // A few are under way at the end of any recording.
  const hasHung = $derived(
    paged.rows.some(({ before, after }) => [before, after].some((side) => side && side.open > side.count / 10)),
  );
  const columns = $derived(allColumns.filter(([column]) => column !== 'open' || hasHung));
  const shown = (value: number | null | undefined, format: (value: number) => string): string =>
    typeof value === 'number' ? format(value) : '–';
</script>

<section class="panel" aria-label="Routes before and after" aria-busy={paged.first.isLoading}>
  <div class="panel-body">
    <RemoteContent remote={paged.first}>
      <table {@attach rowKeys}>
        <thead>
          <tr>
            <th scope="col">Route, before → after</th>
            {#each columns as [column, label] (column)}<th scope="col" class="number figure">{label}</th>{/each}
            <th scope="col" class="number" style:width="104px">p50 change</th>
          </tr>
        </thead>
        <tbody>
          {#each paged.rows as { name, before, after, noise = Infinity } (name)}
            {const isChosen = $derived(name === address.query.request)}
            <tr
              class={['choosable', isChosen && 'selected']}
              onclick={() => reshape({ request: isChosen ? '' : name })}
            >
              <td><button class="plain truncate" data-row aria-pressed={isChosen} title={name}>{name}</button></td>
              {#each columns as [column, , format] (column)}
                <td class="number">
                  <span class="muted">{shown(before?.[column], format)} →</span>
                  <span>{shown(after?.[column], format)}</span>
                </td>
              {/each}
              <td class="number">
                {#if !before || !after}
                  {before ? 'vanished' : 'new'}
                {:else if before.p50 !== null && after.p50 !== null}
                  <span class="ratio" style:background={changeColour({ before: before.p50, after: after.p50, noise })}>
                    {formatRatio(before.p50, after.p50)}
                  </span>
                {/if}
              </td>
            </tr>
          {/each}
        </tbody>
      </table>
      <MoreRows remaining={paged.remaining} onmore={paged.showMore} />
    </RemoteContent>
  </div>
</section>

<style>
  section {
    flex: none;
    overflow: hidden;
  }
  .panel-body {
    flex: none;
    max-height: clamp(150px, 21vh, 320px);
    font-size: 12px;
  }
  .figure {
    width: 11%;
  }
  td {
    height: auto;
    white-space: normal;
  }
  td span {
    white-space: nowrap;
  }
  button {
    display: block;
    width: 100%;
    min-height: 24px;
  }
  .ratio {
    display: block;
    padding: 0 4px;
    border-radius: 3px;
  }
  @media (width < 520px) {
    .panel-body {
      max-height: 40svh;
    }
    .panel-body tr :is(th, td).number {
      height: auto;
      padding-inline: 0 3px;
      font-size: 11px;
      white-space: normal;
    }
    td span {
      white-space: normal;
    }
  }
</style>
