<script lang="ts">
  import { formatBytes, formatCount, plural } from '../../server/contract/format.ts';
  import type { WhyAlive } from '../../server/contract/schemas/heap.ts';
  import QueryLink from '../controls/QueryLink.svelte';

  let { roots }: { roots: WhyAlive['roots'] } = $props();
</script>

<table aria-label="Paths from the roots">
  <thead>
    <tr>
      <th scope="col">Kept alive by</th>
      <th scope="col" class="number" style:width="80px">Objects</th>
      <th scope="col" class="number" style:width="80px" title="With all whose path leads through them">Holding</th>
    </tr>
  </thead>
  {#each roots as { name, count, bytes, paths, pathCount }, index (index)}
    <tbody>
      <tr>
        <th scope="rowgroup" title={name}>{name[0].toUpperCase()}{name.slice(1)}</th>
        <td class="number">{formatCount(count)}</td>
        <td class="number">{formatBytes(bytes)}</td>
      </tr>
      {#each paths as path, index (index)}
        <tr class="muted">
          <td class="path">
            {#each path.steps as step, depth (depth)}
              {#if depth === 1 && path.skipped}<span>→ {path.skipped} more</span>{/if}
              <span>
                →&nbsp;{#if step.origin === 'special'}{step.label}{:else}<QueryLink
                    to={{ selected: step.key }}
                    class={step.origin}
                    title={step.displayName}
                  >
                    {step.label}
                  </QueryLink>{/if}
              </span>
            {/each}
          </td>
          <td class="number">{pathCount > 1 ? formatCount(path.count) : ''}</td>
          <td class="number">{pathCount > 1 ? formatBytes(path.bytes) : ''}</td>
        </tr>
      {/each}
      {#if pathCount > paths.length}
        <tr><td class="path muted" colspan="3">and {plural(pathCount - paths.length, 'smaller path')}</td></tr>
      {/if}
    </tbody>
  {/each}
</table>

<style>
  tbody th {
    font-weight: 600;
  }
  td {
    vertical-align: top;
    line-height: 24px;
  }
  td.path {
    height: auto;
    padding-left: 22px;
    white-space: normal;
    overflow-wrap: anywhere;
  }
  span {
    margin-right: 4px;
  }
  .path :global(a) {
    color: inherit;
    text-decoration-color: var(--line);
  }
  .path :global(a.user) {
    color: var(--text);
    font-weight: 600;
  }
</style>
