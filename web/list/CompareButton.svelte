<script lang="ts">
  import { describeBuild, pickBuild, recordedAtMs } from '../../server/contract/builds.ts';
  import { mergedPath, mostRuns } from '../../server/contract/merged.ts';
  import type { SnapshotRow } from '../../server/contract/schemas/library.ts';
  import Dialog from '../controls/Dialog.svelte';
  import Segments from '../controls/Segments.svelte';
  import { toggled } from '../state/actions.ts';
  import { address, freshQuery } from '../state/address.svelte.ts';
  import { get } from '../state/api.ts';
  import { apiUrl } from '../state/routes.ts';
  import { guessLater, orderRuns } from './order-runs.ts';
  import { ticks } from './ticks.svelte.ts';

  let { chosen }: { chosen: SnapshotRow[] } = $props();

  let isReading = $state(false);
  let ordered = $state.raw<SnapshotRow[]>([]);
  let later = $state.raw<string[]>([]);
  const earlier = $derived(ordered.map(({ path }) => path).filter((path) => !later.includes(path)));
  const isValid = $derived([earlier, later].every(({ length }) => length > 0 && length <= mostRuns));

  /** A recording tells its own time only once it is decoded. One that fails to is explained by the page that follows. */
  async function withBuild(row: SnapshotRow): Promise<SnapshotRow> {
    if (row.startedAt) return row;
    const summary = await get(apiUrl('summary', { snapshot: row.path })).catch(() => undefined);
    return { ...row, ...pickBuild(summary?.description ?? {}) };
  }

  async function begin(): Promise<void> {
    const asked = ticks.paths;
    isReading = true;
    const rows = await Promise.all(chosen.map(withBuild));
    isReading = false;
    if (ticks.paths !== asked || address.query.snapshot) return;
    ordered = orderRuns(rows);
    later = guessLater(ordered);
    if (rows.length === 2) open();
  }

  function open(): void {
    address.change(freshQuery({ base: mergedPath(earlier), snapshot: mergedPath(later) }));
    ticks.clear();
  }
</script>

<button
  disabled={chosen.length < 2 || chosen.length > 2 * mostRuns || isReading}
  onclick={begin}
  title="Tick two snapshots, or several runs of two builds"
>
  {isReading ? 'Decoding…' : 'Compare'}
</button>

{#if ordered.length > 2}
  <Dialog title="Which runs are of which build?" onclose={() => (ordered = [])}>
    <ul>
      {#each ordered as row (row.path)}
        <li>
          <span class="spacer">
            {row.path}
            <span class="muted">{describeBuild(row)} {new Date(recordedAtMs(row)).toLocaleString()}</span>
          </span>
          <Segments
            label={row.path}
            value={later.includes(row.path)}
            options={[
              [false, 'Before'],
              [true, 'After'],
            ]}
            onchoose={(isLater) => isLater !== later.includes(row.path) && (later = toggled(later, row.path))}
          />
        </li>
      {/each}
    </ul>
    <button class="primary" disabled={!isValid} onclick={open} title="Each side takes 1 to {mostRuns} runs">
      Compare {earlier.length} with {later.length}
    </button>
  </Dialog>
{/if}

<style>
  ul {
    margin: 0 0 12px;
    padding: 0;
  }
  li {
    display: flex;
    align-items: center;
    gap: 10px;
    padding-block: 4px;
    overflow-wrap: anywhere;
  }
  .muted {
    display: block;
    font-size: 12px;
  }
</style>
