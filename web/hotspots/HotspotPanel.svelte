<script lang="ts">
  import {
    formatCount,
    formatShortCount,
    formatShare,
    formatValue,
    plural,
    shareOf,
  } from '../../server/contract/format.ts';
  import { frameNoun } from '../../server/contract/metric-labels.ts';
  import type { Query } from '../../server/contract/query.ts';
  import type { Method } from '../../server/contract/schemas/basics.ts';
  import Message from '../controls/Message.svelte';
  import MethodCell from '../controls/MethodCell.svelte';
  import MoreRows from '../controls/MoreRows.svelte';
  import QueryInput from '../controls/QueryInput.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { rowKeys } from '../controls/row-keys.ts';
  import { scrollToTopOn } from '../controls/scroll-to-top.svelte.ts';
  import ShareCell from '../controls/ShareCell.svelte';
  import SortHeader from '../controls/SortHeader.svelte';
  import { address } from '../state/address.svelte.ts';
  import { hotspotsUrl } from '../state/first-screen.ts';
  import { PagedRows } from '../state/paged-rows.svelte.ts';
  import { withSelectedRow } from '../state/selected-row.svelte.ts';
  import { toggleSelected } from '../state/actions.ts';
  import { countLabels } from './count-labels.ts';
  import { rowHeading, tableWording } from './wording.ts';

  let { table, path, selected }: { table: 'inclusive' | 'exclusive'; path?: string[]; selected?: Method } = $props();

  const other = $derived(table === 'inclusive' ? 'exclusive' : 'inclusive');

  const paged = new PagedRows((page) =>
    hotspotsUrl({ ...address.query, path: path ?? address.query.path }, table, page),
  );
  const rows = withSelectedRow(
    paged,
    () => `${table}Filter`,
    () => selected,
  );
  const hotspots = $derived(paged.first.value);

  // Rows are slow to lay out, so those below the fold come once the others are painted.
  let drawnInFull = $state.raw<unknown>();
  const mostRows = $derived(drawnInFull === hotspots ? Infinity : Math.ceil(Math.max(innerHeight / 2 - 120, 240) / 24));
  $effect(() => {
    const shown = hotspots;
    const timer = setTimeout(() => (drawnInFull = shown), 100);
    return () => clearTimeout(timer);
  });
  const wording = $derived(tableWording(hotspots?.metricInfo));
  const { title, hint, column } = $derived(wording[table]);
  const noun = $derived(frameNoun(hotspots?.metricInfo));
  const header = $derived({
    sort: address.query[`${table}Sort`],
    onsort: (sort: Query['inclusiveSort']) => address.change({ [`${table}Sort`]: sort }),
  });
  const outside = $derived(
    hotspots?.outsideMethods
      .filter(({ exclusive }) => exclusive >= hotspots.scopeTotal / 1000)
      .map(({ name, exclusive }) => `${name} ${formatShare(shareOf(exclusive, hotspots.scopeTotal))}`)
      .join(', '),
  );

  // The common start of a name is left out, except where the rows are in its order.
  const isByAssembly = $derived(header.sort.endsWith('module'));
  const assemblyName = (module: string): string =>
    isByAssembly ? module : module.replace(/^(System(\.Private)?|Microsoft(\.Extensions|\.AspNetCore)?)\./, '');
</script>

<section class="panel" aria-label="{title} hotspots" aria-busy={paged.first.isLoading}>
  <div class="panel-head">
    <h2>{title}</h2>
    <span class="muted truncate spacer">
      {hotspots ? `% of ${formatValue(hotspots.scopeTotal, hotspots.unit)}, ` : ''}{hint}{hotspots?.metricInfo
        .isEstimate
        ? ', estimated'
        : ''}
    </span>
    <QueryInput name="{table}Filter" label="Filter the {table} table" placeholder="Filter" width="140px" offersRegex />
  </div>
  <div class="panel-body" {@attach scrollToTopOn(() => hotspots)}>
    <RemoteContent remote={paged.first}>
      {#snippet children({ unit, counts, scopeTotal, rowCount, notices })}
        <!-- A count of samples says again what the time says, so it is only a row's tooltip. -->
        {const hasCounts = $derived(counts !== 'none' && (counts !== 'samples' || header.sort.endsWith('count')))}
        <table {@attach rowKeys}>
          <thead>
            <tr>
              <SortHeader label={rowHeading(hotspots?.metricInfo, address.query)} column="name" {...header} />
              <SortHeader label="Assembly" column="module" width={isByAssembly ? '28cqw' : '14cqw'} {...header} />
              <SortHeader label={column} column={table} width="120px" numeric hasShares {...header} />
              <SortHeader
                label={wording[other].column}
                column={other}
                width={noun === 'type' ? '78px' : '66px'}
                numeric
                {...header}
              />
              {#if hasCounts}<SortHeader
                  label={noun === 'type' && table === 'inclusive' ? 'Objects held' : countLabels[counts]}
                  column="count"
                  width={noun === 'type' ? '96px' : '72px'}
                  numeric
                  {...header}
                />{/if}
            </tr>
          </thead>
          <tbody>
            {#each rows().slice(0, mostRows) as row, index (index)}
              <tr
                class={['choosable', row.method.key === address.query.selected && 'selected']}
                title={counts === 'samples' ? plural(row.count, 'sample') : undefined}
                onclick={() => toggleSelected(row.method)}
              >
                <MethodCell method={row.method} isFirst={!index} />
                <td class="muted" title={row.method.module}>{assemblyName(row.method.module)}</td>
                <ShareCell value={row[table]} whole={scopeTotal} {unit} isUser={row.method.origin === 'user'} />
                <td class="number muted">{formatValue(row[other], unit)}</td>
                {#if hasCounts}<td class="number muted" title={formatCount(row.count)}>
                    {formatShortCount(row.count)}
                  </td>{/if}
              </tr>
            {/each}
          </tbody>
        </table>
        {#if !rowCount}<Message title="No {noun}s here">
            {#each notices as notice (notice)}<p>{notice}</p>{/each}
          </Message>{/if}
        {#if mostRows === Infinity}<MoreRows remaining={paged.remaining} onmore={paged.showMore} />{/if}
      {/snippet}
    </RemoteContent>
  </div>
  {#if table === 'exclusive' && outside}<p class="panel-foot truncate" title={outside}>
      Outside {noun}s: {outside}
    </p>{/if}
  {#if table === 'inclusive' && (hotspots?.foldedCount || address.query.showInternals)}
    {const { showInternals } = $derived(address.query)}
    <p class="panel-foot">
      {showInternals ? 'With the methods' : `Not shown: ${plural(hotspots?.foldedCount ?? 0, 'method')}`} that only the framework
      calls.
      <button class="plain link" onclick={() => address.change({ showInternals: !showInternals })}>
        {showInternals ? 'Leave them out' : 'Show them'}
      </button>
    </p>
  {/if}
</section>

<style>
  section {
    container-type: inline-size;
  }
  table {
    font-size: 12px;
  }
</style>
