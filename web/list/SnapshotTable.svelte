<script lang="ts">
  import { describeBuild, recordedAtMs } from '../../server/contract/builds.ts';
  import { formatBytes, formatShare } from '../../server/contract/format.ts';
  import type { Query } from '../../server/contract/query.ts';
  import type { SnapshotRow } from '../../server/contract/schemas/library.ts';
  import SortHeader from '../controls/SortHeader.svelte';
  import QueryLink from '../controls/QueryLink.svelte';
  import { address, freshQuery } from '../state/address.svelte.ts';
  import { durationOf, findingOf, sortRows, stateLabels } from './rows.ts';
  import { ticks } from './ticks.svelte.ts';
  import { VisibleRows } from './visible-rows.svelte.ts';

  let { rows }: { rows: SnapshotRow[] } = $props();

  const dates = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });
  const header = $derived({
    sort: address.query.listSort,
    onsort: (listSort: Query['listSort']) => address.change({ listSort }),
  });
  const sorted = $derived(sortRows(rows, header.sort));
  const visible = new VisibleRows(() => sorted.map(({ path }) => path));
  const drawn = $derived(visible.items.flatMap(({ index }) => (sorted[index] ? { index, row: sorted[index] } : [])));
</script>

<table aria-label="Snapshots" aria-rowcount={rows.length + 1} {@attach visible.attachTable}>
  <thead>
    <tr aria-rowindex="1">
      <th scope="col" class="tick"><span class="visually-hidden">Compare</span></th>
      <SortHeader label="Snapshot" column="name" {...header} />
      <SortHeader label="Program" column="program" width="190px" {...header} />
      <SortHeader label="Duration" column="duration" width="80px" numeric {...header} />
      <SortHeader label="Format" column="format" width="120px" {...header} />
      <SortHeader label="Size" column="size" width="70px" numeric {...header} />
      <SortHeader label="Recorded" column="date" width="175px" numeric {...header} />
      <SortHeader label="State" column="state" width="140px" {...header} />
    </tr>
  </thead>
  <tbody style:--above="{visible.abovePx}px" style:--below="{visible.belowPx}px">
    {#each drawn as { index, row } (row.path)}
      {const { path, format, archive, state, progress } = $derived(row)}
      {const nameStart = $derived(path.lastIndexOf('/') + 1)}
      {const remark = $derived(row.problem?.message ?? findingOf(row))}
      <tr data-index={index} aria-rowindex={index + 2} {@attach visible.attachRow}>
        <td class="tick">
          {#if state !== 'unsupported'}<input
              type="checkbox"
              aria-label="Compare {path}"
              checked={ticks.paths.includes(path)}
              onchange={() => ticks.toggle(path)}
            />{/if}
        </td>
        <td class="name">
          <QueryLink to={freshQuery({ snapshot: path })} title={path} aria-label={path}>
            <span class="muted truncate">{path.slice(0, nameStart)}</span><b>{path.slice(nameStart)}</b>
          </QueryLink>
          {#if remark}<p class="muted">{remark}</p>{/if}
        </td>
        <td title={[row.program, row.programVersion, row.commit].filter(Boolean).join(' ')}>
          {row.program}{#if describeBuild(row)}<p class="muted">{describeBuild(row)}</p>{/if}
        </td>
        <td class="number">{durationOf(row)}</td>
        <td>
          {format}{#if archive}<span class="muted">, {archive}</span>{/if}
        </td>
        <td class="number">{formatBytes(row.sizeBytes)}</td>
        <td class={['number', !row.startedAt && 'muted']} title={row.startedAt ? undefined : "The file's date"}>
          {dates.format(recordedAtMs(row))}
        </td>
        <td class={state}>{stateLabels[state]} {progress === undefined ? '' : formatShare(progress)}</td>
      </tr>
    {/each}
  </tbody>
</table>

<style>
  table {
    /* Rows come and go above the one in sight, and their heights are already accounted for. */
    overflow-anchor: none;
  }
  tbody::before,
  tbody::after {
    content: '';
    display: block;
    height: var(--above);
  }
  tbody::after {
    height: var(--below);
  }
  td {
    padding-block: 6px;
    vertical-align: top;
  }
  td :global(:is(a, input)) {
    scroll-margin-top: 60px;
  }
  .name :global(a) {
    display: flex;
    color: inherit;
    text-decoration: none;
  }
  .name :global(a:hover b) {
    color: var(--accent);
  }
  /* The folder gives way, and the file's name is shown whole. */
  b {
    flex: none;
    max-width: 100%;
    font-weight: 600;
  }
  b,
  p {
    white-space: normal;
    overflow-wrap: anywhere;
  }
  p {
    font-size: 12px;
  }
  .tick {
    width: 38px;
    padding-block: 4px 0;
    text-overflow: clip;
  }
  .new {
    color: var(--muted);
  }
  .ready {
    color: var(--good);
  }
  .writing,
  .decoding,
  .unsupported {
    color: var(--warning);
  }
  .failed {
    color: var(--danger);
  }

  /* The name gets a line of its own, and the other columns follow it as text. */
  @media (width < 1020px) {
    table,
    thead,
    tbody {
      display: block;
    }
    thead {
      position: sticky;
      top: 0;
      z-index: 1;
      background: var(--panel);
    }
    tr {
      position: relative;
      display: flex;
      flex-wrap: wrap;
      column-gap: 10px;
      padding: 6px 10px 6px 38px;
      border-bottom: 1px solid var(--line);
    }
    thead tr {
      padding-block: 2px;
    }
    tr > td,
    thead tr > :global(th) {
      /* Over the width that a header sets on itself. */
      width: auto !important;
      height: auto;
      padding: 0;
      border: 0;
    }
    td:not(.name) {
      font-size: 12px;
    }
    td:not(.name) p {
      display: inline;
      margin-left: 4px;
    }
    td:empty:not(.tick) {
      display: none;
    }
    tr > .tick {
      position: absolute;
      left: 8px;
    }
    .name {
      flex: 0 0 100%;
    }
  }
</style>
