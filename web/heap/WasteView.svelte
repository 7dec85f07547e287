<script lang="ts">
  import { formatBytes, formatCount } from '../../server/contract/format.ts';
  import type { DumpWaste } from '../../server/contract/schemas/dump.ts';
  import QueryLink from '../controls/QueryLink.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { address } from '../state/address.svelte.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { apiUrl } from '../state/routes.ts';

  const shownAtFirst = 10;
  let isWhole = $state(false);
  const remote = new Remote(() => apiUrl('dump/waste', { snapshot: address.query.snapshot }));
</script>

{#snippet table(title: string, { bytes, rows: all, rowCount }: DumpWaste['strings'])}
  {const rows = $derived(isWhole ? all : all.slice(0, shownAtFirst))}
  <table aria-label={title}>
    <thead>
      <tr>
        <th scope="col">
          {title}: {formatBytes(bytes)}{rowCount > rows.length
            ? `, the first ${rows.length} of ${formatCount(rowCount)}`
            : ''}
        </th>
        <th scope="col" style:width="30%">One is in</th>
        <th scope="col" class="number" style:width="80px">Objects</th>
        <th scope="col" class="number" style:width="80px">Wasted</th>
      </tr>
    </thead>
    <tbody>
      {#each rows as { name, field, count, bytes, address } (address)}
        <tr>
          <td title={name}><QueryLink to={{ object: address }}>{name}</QueryLink></td>
          <td class="muted" title={field}>{field}</td>
          <td class="number muted">{formatCount(count)}</td>
          <td class="number">{formatBytes(bytes)}</td>
        </tr>
      {/each}
    </tbody>
  </table>
{/snippet}

<section class="view" aria-label="Waste" aria-busy={remote.isLoading}>
  <RemoteContent {remote}>
    {#snippet children({ strings, collections })}
      <div class="panel-head">
        <span class="muted spacer">Only you see these values. "Why alive?" opens a type's largest objects.</span>
        <button onclick={() => (isWhole = !isWhole)}>{isWhole ? 'Fewer rows' : 'More rows'}</button>
      </div>
      <div class="panel-body">
        {@render table('Duplicate strings', strings)}
        {@render table('Nearly empty collections', collections)}
      </div>
    {/snippet}
  </RemoteContent>
</section>
