<script lang="ts">
  import { formatBytes, formatCount, plural } from '../../server/contract/format.ts';
  import { pickQuery } from '../../server/contract/query.ts';
  import Message from '../controls/Message.svelte';
  import QueryLink from '../controls/QueryLink.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { scrollToTopOn } from '../controls/scroll-to-top.svelte.ts';
  import { address } from '../state/address.svelte.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import AllocationLinks from './AllocationLinks.svelte';
  import References from './References.svelte';
  import RootPaths from './RootPaths.svelte';

  /** A comparison has keys of its own, so it gives the type's name. */
  let { selected }: { selected?: string } = $props();

  const remote = new Remote(() =>
    apiUrl('heap/why', {
      ...pickQuery(address.query, ['snapshot', 'group', 'mine', 'notMine']),
      selected: selected ?? address.query.selected,
    }),
  );
  const summary = new Remote(() => apiUrl('summary', { snapshot: address.query.snapshot }));
  const hasValues = $derived(summary.value?.description.format === 'dump');
</script>

<section class="view" aria-label="Why alive" aria-busy={remote.isLoading}>
  <RemoteContent {remote}>
    {#snippet children({ subject, roots, rootCount, referrers, referents, instances, notices })}
      {#if subject}
        {const { type, count, bytes, retainedBytes, unreachableCount } = $derived(subject)}
        <div class="panel-head">
          <h2 class="spacer" title={type.displayName}>{type.label}</h2>
          <span class="muted">
            {plural(count, 'object')}, {formatBytes(bytes)} in all, which retain {formatBytes(retainedBytes)}
          </span>
        </div>
        <div class="panel-body" {@attach scrollToTopOn(() => subject)}>
          {#if !type.isGroup}<AllocationLinks selected={type.key} />{/if}
          {#if roots.length}<RootPaths {roots} />{/if}
          <p class="muted">
            {#if rootCount > roots.length}Not shown: {plural(rootCount - roots.length, 'smaller root')}.{/if}
            {#if unreachableCount}No root reaches {formatCount(unreachableCount)} of them.{/if}
            {#if roots.length}Each object counts under one path, and may have others.{/if}
            {#if roots.length && !type.isGroup}
              <QueryLink to={{ view: 'flame', metric: 'paths', direction: 'bottom-up', path: [type.key] }}>
                Draw all paths as a graph
              </QueryLink>
            {/if}
          </p>
          <References title="Referred to by" references={referrers} />
          <References title="Refers to" references={referents} />
          {#if instances.length}
            <table aria-label="Largest objects">
              <thead>
                <tr>
                  <th scope="col" style:width="150px">Largest objects</th>
                  <th scope="col">Kept alive by</th>
                  <th scope="col" class="number" style:width="80px">Own</th>
                  <th scope="col" class="number" style:width="80px">Retained</th>
                </tr>
              </thead>
              <tbody>
                {#each instances as { address, root, bytes, retainedBytes }, index (index)}
                  <tr>
                    <td>
                      {#if address && hasValues}<QueryLink
                          to={{ view: 'objects', base: '', baseVersion: '', object: address }}
                        >
                          <code>{address}</code>
                        </QueryLink>{:else}<code>{address ?? index + 1}</code>{/if}
                    </td>
                    <td class="muted" title={root}>{root}</td>
                    <td class="number muted">{formatBytes(bytes)}</td>
                    <td class="number">{formatBytes(retainedBytes)}</td>
                  </tr>
                {/each}
              </tbody>
            </table>
          {/if}
        </div>
      {:else}
        <Message title="Choose a type">
          <p>{notices[0] ?? 'Click a row of a table to see what keeps its objects alive.'}</p>
        </Message>
      {/if}
    {/snippet}
  </RemoteContent>
</section>

<style>
  h2 {
    overflow-wrap: anywhere;
  }
  .panel-body > :global(p.muted) {
    padding: 4px 10px 10px;
    font-size: 12px;
  }
  .panel-body > :global(table) {
    margin-bottom: 8px;
  }
</style>
