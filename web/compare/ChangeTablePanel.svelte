<script lang="ts">
  import { formatChange, formatRatio, formatScaled, perUnit } from '../../server/contract/format-change.ts';
  import { formatCount, formatShortCount, plural } from '../../server/contract/format.ts';
  import { formatCountChange } from '../../server/contract/heap-cells.ts';
  import { frameNoun, isOfHeap, measureLabel, totalLabel } from '../../server/contract/metric-labels.ts';
  import type { Query } from '../../server/contract/query.ts';
  import type { Method } from '../../server/contract/schemas/basics.ts';
  import Message from '../controls/Message.svelte';
  import MethodCell from '../controls/MethodCell.svelte';
  import MoreRows from '../controls/MoreRows.svelte';
  import QueryInput from '../controls/QueryInput.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { rowKeys } from '../controls/row-keys.ts';
  import Segments from '../controls/Segments.svelte';
  import SortHeader from '../controls/SortHeader.svelte';
  import { rowHeading } from '../hotspots/wording.ts';
  import { toggleSelected } from '../state/actions.ts';
  import { address } from '../state/address.svelte.ts';
  import { changeTableUrl } from '../state/first-screen.ts';
  import { PagedRows } from '../state/paged-rows.svelte.ts';
  import { withSelectedRow } from '../state/selected-row.svelte.ts';
  import { changeColour } from './change-colour.ts';
  import { sideNames } from './sides.ts';

  let { selected }: { selected?: Method } = $props();

  const paged = new PagedRows((page) => changeTableUrl(address.query, page));
  const rows = withSelectedRow(
    paged,
    () => 'changeFilter',
    () => selected,
  );
  const table = $derived(paged.first.value);
  const sides = $derived(sideNames(address.query));
  const header = $derived({
    sort: address.query.changeSort,
    onsort: (changeSort: Query['changeSort']) => address.change({ changeSort }),
  });

  /** A percentage of five digits does not fit its column. */
  const shortRatio = (before: number, after: number): string =>
    after >= 100 * before && before > 0
      ? `×${formatShortCount(Math.round(after / before))}`
      : formatRatio(before, after);
</script>

<section class="panel" aria-label="Changes" aria-busy={paged.first.isLoading}>
  <div class="panel-head">
    <Segments
      label="Value"
      value={address.query.compared}
      options={[
        ['exclusive', 'Own'],
        ['inclusive', table ? totalLabel(table.metricInfo) : 'Total'],
      ]}
      onchoose={(compared) => address.change({ compared })}
    />
    <Segments
      label="Rows"
      value={address.query.only}
      options={[
        ['all', 'All'],
        ['new', sides.onlyAfter],
        ['vanished', sides.onlyBefore],
      ]}
      onchoose={(only) => address.change({ only })}
    />
    <span class="spacer"></span>
    <QueryInput name="changeFilter" label="Filter the changes" placeholder="Filter" width="130px" offersRegex />
  </div>
  {#if table}
    <div class="panel-head">
      <h2>
        {measureLabel(table.metricInfo, address.query.state)}
      </h2>
      <span class="spacer">
        {formatScaled(table.before, table)} → {formatScaled(table.after, table)}{perUnit(table)} ({formatRatio(
          table.before,
          table.after,
        )})
      </span>
      {#if header.sort === '-size'}<span class="muted">Largest changes first</span>{/if}
    </div>
  {/if}
  <div class="panel-body">
    <RemoteContent remote={paged.first}>
      {#snippet children(scale)}
        <table {@attach rowKeys}>
          <thead>
            <tr>
              <SortHeader label={rowHeading(scale.metricInfo, address.query)} column="name" {...header} />
              {#if isOfHeap(scale.metricInfo)}<SortHeader
                  label="Objects"
                  column="objects"
                  width="74px"
                  numeric
                  {...header}
                />{/if}
              <SortHeader label={sides.before} column="before" width="68px" numeric {...header} />
              <SortHeader label={sides.after} column="after" width="68px" numeric {...header} />
              <SortHeader label="Change" column="change" width="78px" numeric {...header} />
              <SortHeader
                label="Ratio"
                column="ratio"
                width={sides.onlyAfter.length > 8 ? '96px' : '76px'}
                numeric
                {...header}
              />
            </tr>
          </thead>
          <tbody>
            {#each rows() as { method, before, after, noise, presence, objects }, index (index)}
              {const colour = $derived(changeColour({ before, after, noise }))}
              <tr
                class={['choosable', method.key === address.query.selected && 'selected']}
                onclick={() => toggleSelected(method)}
              >
                <MethodCell {method} isFirst={!index} />
                {#if objects}<td
                    class="number"
                    title="{formatCount(objects.before)} before, {formatCount(objects.after)} after"
                  >
                    {formatCountChange(objects.after - objects.before)}
                  </td>{/if}
                <td class="number muted">{formatScaled(before, scale)}</td>
                <td class="number muted">{formatScaled(after, scale)}</td>
                <td class={['number', !colour && 'muted']} title="Noise ±{formatScaled(noise, scale)}">
                  {formatChange(before, after, scale)}
                </td>
                <td class="number ratio">
                  <span class={{ muted: !colour }} style:background={colour}>
                    {presence !== 'both'
                      ? (presence === 'new' ? sides.onlyAfter : sides.onlyBefore).toLowerCase()
                      : before === 0 && after > 0
                        ? 'from 0'
                        : shortRatio(before, after)}
                  </span>
                </td>
              </tr>
            {/each}
          </tbody>
        </table>
        {#if !scale.rowCount}<Message
            title={scale.foldedCount ? 'No change is beyond the noise' : `No ${frameNoun(scale.metricInfo)}s here`}
          >
            {#each scale.notices as notice (notice)}<p>{notice}</p>{/each}
          </Message>{/if}
        <MoreRows remaining={paged.remaining} onmore={paged.showMore} />
        {#if scale.foldedCount || address.query.showNoise}
          <button class="plain link fold" onclick={() => address.change({ showNoise: !address.query.showNoise })}>
            {scale.foldedCount
              ? `Show ${plural(scale.foldedCount, 'row')} within the noise`
              : 'Fold the rows within the noise'}
          </button>
        {/if}
      {/snippet}
    </RemoteContent>
  </div>
  {#if table?.outsideMethods.length}
    <p class="panel-foot">
      Outside {frameNoun(table.metricInfo)}s: {table.outsideMethods
        .map(({ name, before, after }) => `${name} ${formatScaled(before, table)} → ${formatScaled(after, table)}`)
        .join(', ')}
    </p>
  {/if}
</section>

<style>
  table {
    font-size: 12px;
  }
  .fold {
    display: block;
    min-height: 24px;
    margin: 4px auto;
  }
  .ratio span {
    display: block;
    padding: 0 4px;
    border-radius: 3px;
  }
</style>
