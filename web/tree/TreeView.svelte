<script lang="ts">
  import { formatShortCount, formatValue } from '../../server/contract/format.ts';
  import { smallerCalls } from '../../server/contract/frame-label.ts';
  import { isOfHeap, totalLabel } from '../../server/contract/metric-labels.ts';
  import { drillDownNames, pickQuery } from '../../server/contract/query.ts';
  import type { Method } from '../../server/contract/schemas/basics.ts';
  import type { CallTree } from '../../server/contract/schemas/views.ts';
  import MethodName from '../controls/MethodName.svelte';
  import { rowKeys } from '../controls/row-keys.ts';
  import { scrollWithinPanel } from '../controls/scroll-within-panel.ts';
  import ShareCell from '../controls/ShareCell.svelte';
  import { pathOf } from '../flame/drill-path.ts';
  import DrillDownPanel from '../flame/DrillDownPanel.svelte';
  import { countLabels } from '../hotspots/count-labels.ts';
  import { toggleSelected } from '../state/actions.ts';
  import { address } from '../state/address.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import { Remote } from '../state/remote.svelte.ts';

  type Row = CallTree['frames'][number];

  const remote = new Remote(() =>
    apiUrl('tree', pickQuery(address.query, [...drillDownNames, 'search', 'regex', 'selected', 'group', 'expand'])),
  );

  /** The deepest visible level. Deep trees are indented less per level, so that names keep some room. */
  const depth = $derived(Math.max(1, ...(remote.value?.frames.map(({ level }) => level) ?? [])));

  /** The row to bring into view: the first that is marked, else the end of the hot path. */
  const scrollTargetId = $derived.by(() => {
    const rows = remote.value?.frames ?? [];
    return (rows.find(({ marked }) => marked) ?? rows.findLast(({ hot }) => hot))?.id;
  });
  function scrollTo(row: HTMLElement): void {
    // Does not scroll while the focus is in the table, which would move the rows under the user's pointer.
    if (!row.parentElement?.contains(document.activeElement)) scrollWithinPanel(row);
  }

  /** Rows that a search or the selection has opened stay open when the selection moves. */
  function choose({ frames }: CallTree, method: Method): void {
    const opened = frames.filter(({ open, hot, level }) => open && !hot && level > 0).map(({ id }) => id);
    toggleSelected(method, { expand: [...new Set([...address.query.expand, ...opened])] });
  }

  function mark({ id }: Row, prefix: '' | '*' | '-'): void {
    const others = address.query.expand.filter((each) => each.replace(/^[*-]/, '') !== id);
    address.change({ expand: [...others, prefix + id] }, { replace: prefix !== '*' });
  }

  function followHotPath(): void {
    const { frames = [], methods = [] } = remote.value ?? {};
    const from = frames.find(({ method }) => methods[method]?.key === address.query.selected) ?? frames[0];
    if (from) mark(from, '*');
  }

  /** A double click's first half may have put another row under the pointer. */
  let clickedId: string | undefined;

  function onkeydown(event: KeyboardEvent, row: Row, drill: () => void): void {
    if (event.key === 'Enter') {
      event.preventDefault();
      return drill();
    }
    const prefix = ({ ArrowRight: '', ArrowLeft: '-', '*': '*' } as const)[event.key];
    if (prefix === undefined || row.open === undefined || (prefix === '' && row.open)) return;
    event.preventDefault();
    mark(row, prefix);
  }
</script>

<DrillDownPanel label="Call tree" {remote}>
  {#snippet controls()}<button onclick={followHotPath} title="From the selected row, or from the top (*)">
      Follow the hot path
    </button>{/snippet}
  {#snippet children(tree)}
    {const drill = (index: number) => address.change({ path: pathOf(tree, index), expand: [] })}
    <table {@attach rowKeys}>
      <thead>
        <tr>
          <th scope="col">{isOfHeap(tree.metricInfo) ? 'Type' : 'Method'}</th>
          <th scope="col" class="number share-column" style:width="120px">{totalLabel(tree.metricInfo)}, % of top</th>
          <th scope="col" class="number" style:width="68px">Own</th>
          {#if tree.counts !== 'none'}<th scope="col" class="number" style:width="68px">
              {countLabels[tree.counts]}
            </th>{/if}
        </tr>
      </thead>
      <tbody>
        {#each tree.frames as row, index (row.id)}
          {const method = $derived(tree.methods[row.method])}
          <tr class={{ selected: row.marked, hot: row.hot }} {@attach row.id === scrollTargetId && scrollTo}>
            <td>
              <div style:padding-left="min({row.level * 14}px, {(row.level / depth) * 40}%)">
                {#if row.open !== undefined}
                  <button
                    class="plain twisty"
                    tabindex="-1"
                    aria-label="{row.open ? 'Close' : 'Open'} {method.label}"
                    onclick={() => mark(row, row.open ? '-' : '')}
                  >
                    {row.open ? '▾' : '▸'}
                  </button>
                {:else}
                  <span class="twisty"></span>
                {/if}
                <button
                  class="plain name"
                  data-row
                  tabindex={index ? -1 : 0}
                  aria-expanded={row.open}
                  aria-label={method?.displayName}
                  onclick={({ detail }) => {
                    if (detail > 1) return;
                    clickedId = row.id;
                    return method ? choose(tree, method) : drill(index);
                  }}
                  ondblclick={() => row.id === clickedId && drill(index)}
                  onkeydown={(event) => onkeydown(event, row, () => drill(index))}
                >
                  {#if method}<MethodName {method} />{:else}<i class="muted">{smallerCalls}</i>{/if}
                </button>
              </div>
            </td>
            <ShareCell
              value={row.inclusive}
              whole={tree.frames[0].inclusive}
              unit={tree.unit}
              isUser={method?.origin === 'user'}
            />
            <td class="number muted">
              {address.query.direction === 'top-down' && method ? formatValue(row.exclusive, tree.unit) : ''}
            </td>
            {#if tree.counts !== 'none'}<td class="number muted">{formatShortCount(row.count)}</td>{/if}
          </tr>
        {/each}
      </tbody>
    </table>
  {/snippet}
</DrillDownPanel>

<style>
  table {
    font-size: 12px;
  }
  td div {
    display: flex;
  }
  .twisty {
    flex: none;
    justify-content: center;
    width: 24px;
    min-height: 24px;
    margin-left: -6px;
    color: var(--muted);
  }
  .name {
    display: block;
    flex: 1;
    min-width: 0;
  }
  .hot td:first-child {
    box-shadow: inset 3px 0 var(--running);
  }
</style>
