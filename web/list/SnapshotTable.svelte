<script lang="ts">
  import { formatBytes, formatShare } from '../../server/contract/format.ts';
  import { splitSort, type ListColumn, type Query } from '../../server/contract/query.ts';
  import type { SnapshotRow } from '../../server/contract/schemas/library.ts';
  import SortHeader from '../controls/SortHeader.svelte';
  import QueryLink from '../controls/QueryLink.svelte';
  import { toggled } from '../state/actions.ts';
  import { address, freshQuery } from '../state/address.svelte.ts';
  import { keepPlace } from './keep-place.ts';

  let { rows, ticked = $bindable() }: { rows: SnapshotRow[]; ticked: string[] } = $props();

  const stateLabels = {
    new: 'Not opened yet',
    writing: 'Being written',
    decoding: 'Decoding',
    ready: 'Ready',
    failed: 'Failed',
    unsupported: 'Cannot be opened',
  };
  const byText = new Intl.Collator(undefined, { numeric: true }).compare;
  const dates = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });
  const orders: Record<ListColumn, (a: SnapshotRow, b: SnapshotRow) => number> = {
    name: (a, b) => byText(a.path, b.path),
    format: (a, b) => byText(a.format, b.format),
    size: (a, b) => a.sizeBytes - b.sizeBytes,
    date: (a, b) => Date.parse(a.modifiedAt) - Date.parse(b.modifiedAt),
    state: (a, b) => byText(stateLabels[a.state], stateLabels[b.state]),
  };

  const header = $derived({
    sort: address.query.listSort,
    onsort: (listSort: Query['listSort']) => address.change({ listSort }),
  });
  const sorted = $derived.by(() => {
    const { column, descending } = splitSort<ListColumn>(header.sort);
    return rows.toSorted((a, b) => (descending ? -1 : 1) * orders[column](a, b) || orders.name(a, b));
  });
</script>

<table aria-label="Snapshots" {@attach keepPlace}>
  <thead>
    <tr>
      <th scope="col" style:width="38px"><span class="visually-hidden">Compare</span></th>
      <SortHeader label="Snapshot" column="name" {...header} />
      <SortHeader label="Format" column="format" width="130px" {...header} />
      <SortHeader label="Size" column="size" width="80px" numeric {...header} />
      <SortHeader label="Modified" column="date" width="190px" numeric {...header} />
      <SortHeader label="State" column="state" width="140px" {...header} />
    </tr>
  </thead>
  <tbody>
    {#each sorted as { path, format, archive, sizeBytes, modifiedAt, state, progress, problem } (path)}
      {const nameStart = $derived(path.lastIndexOf('/') + 1)}
      <tr>
        <td class="tick">
          {#if state !== 'unsupported'}<input
              type="checkbox"
              aria-label="Compare {path}"
              checked={ticked.includes(path)}
              onchange={() => (ticked = toggled(ticked, path).slice(-2))}
            />{/if}
        </td>
        <td>
          <QueryLink to={freshQuery({ snapshot: path })} title={path}>
            <span class="muted">{path.slice(0, nameStart)}</span><b>{path.slice(nameStart)}</b>
          </QueryLink>
          {#if problem}<p class="muted">{problem.message}</p>{/if}
        </td>
        <td>
          {format}{#if archive}<span class="muted">, {archive}</span>{/if}
        </td>
        <td class="number">{formatBytes(sizeBytes)}</td>
        <td class="number muted">{dates.format(Date.parse(modifiedAt))}</td>
        <td class={state}>{stateLabels[state]} {progress === undefined ? '' : formatShare(progress)}</td>
      </tr>
    {/each}
  </tbody>
</table>

<style>
  td {
    padding-block: 6px;
    vertical-align: top;
  }
  td :global(a) {
    display: block;
    overflow: hidden;
    text-overflow: ellipsis;
    color: inherit;
    text-decoration: none;
  }
  td :global(a:hover b) {
    color: var(--accent);
  }
  b {
    font-weight: 600;
  }
  .tick {
    padding-block: 4px 0;
    text-overflow: clip;
  }
  p {
    white-space: normal;
    font-size: 12px;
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
</style>
