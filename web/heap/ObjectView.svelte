<script lang="ts">
  import { formatBytes, formatCount } from '../../server/contract/format.ts';
  import { pickQuery } from '../../server/contract/query.ts';
  import QueryLink from '../controls/QueryLink.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { address } from '../state/address.svelte.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { apiUrl } from '../state/routes.ts';

  let offset = $state(0);
  const remote = new Remote(() => apiUrl('dump/object', pickQuery(address.query, ['snapshot', 'object']), { offset }));
</script>

<section class="view" aria-label="Object" aria-busy={remote.isLoading}>
  <RemoteContent {remote}>
    {#snippet children({ address, type, bytes, length, text, fields, nextOffset })}
      <div class="panel-head">
        <h2 class="spacer">{type}</h2>
        <span class="muted">
          <code>{address}</code>, {formatBytes(bytes)}{length === null ? '' : `, length ${formatCount(length)}`}
        </span>
        {#if offset}<button onclick={() => (offset = 0)}>First items</button>{/if}
        {#if nextOffset}<button onclick={() => (offset = nextOffset)}>Next items</button>{/if}
        <QueryLink to={{ object: '' }}>Waste</QueryLink>
      </div>
      <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
      <div class="panel-body" tabindex="0" role="group" aria-label="Fields">
        {#if text !== null}
          <pre>{text}{text.length < (length ?? 0) ? '…' : ''}</pre>
        {:else}
          <table aria-label="Fields">
            <thead>
              <tr>
                <th scope="col" style:width="30%">Field</th>
                <th scope="col">Value</th>
                <th scope="col" style:width="30%">Type</th>
              </tr>
            </thead>
            <tbody>
              {#each fields as { name, type, value, address }, index (index)}
                <tr>
                  <td title={name}>{name}</td>
                  <td title={value}>
                    {#if address}<QueryLink to={{ object: address }}>{value || type}</QueryLink>{:else}{value}{/if}
                  </td>
                  <td class="muted" title={type}>{type}</td>
                </tr>
              {/each}
            </tbody>
          </table>
        {/if}
      </div>
    {/snippet}
  </RemoteContent>
</section>

<style>
  h2,
  pre {
    overflow-wrap: anywhere;
  }
  pre {
    margin: 8px 10px;
    white-space: pre-wrap;
  }
</style>
