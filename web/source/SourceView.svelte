<script lang="ts">
  import { formatValue } from '../../server/contract/format.ts';
  import { fileNameOf } from '../../server/contract/place.ts';
  import { filterNames, pickQuery } from '../../server/contract/query.ts';
  import { linesCaveat } from '../../server/contract/schemas/lines.ts';
  import Message from '../controls/Message.svelte';
  import RemoteContent from '../controls/RemoteContent.svelte';
  import { address } from '../state/address.svelte.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { apiUrl } from '../state/routes.ts';
  import EditorMenu from './EditorMenu.svelte';
  import SourceLines from './SourceLines.svelte';

  const remote = new Remote(() => apiUrl('lines', pickQuery(address.query, [...filterNames, 'selected'])));
  const result = $derived(remote.value);
  const hottest = $derived(
    result?.lines.toSorted((a, b) => b.inclusive - a.inclusive).at(0)?.line ?? result?.firstLine,
  );
</script>

<section class="view" aria-label="Source" aria-busy={remote.isLoading}>
  {#if result?.subject && result.file}
    <div class="panel-head">
      <h2 class="truncate spacer" title={result.file}>
        {result.subject.method.label} <span class="muted">{fileNameOf(result.file)}:{result.firstLine}</span>
      </h2>
      <span class="muted">Total {formatValue(result.subject.inclusive, result.unit)}</span>
      <EditorMenu file={result.localFile} url={result.url} line={hottest ?? 1} />
    </div>
    {#each result.problems as { code, message } (code)}<p class="notice">{message}</p>{/each}
  {/if}
  <div class="panel-body">
    <RemoteContent {remote}>
      {#snippet children(lines)}
        {#if !lines.subject}
          <Message title="The selection is not a method of this snapshot" />
        {:else if !lines.file}
          <Message title="{lines.subject.method.label} has no source lines"><p>{lines.problems[0].message}</p></Message>
        {:else if lines.text || lines.lines.length}
          <SourceLines result={lines} {hottest} />
        {/if}
      {/snippet}
    </RemoteContent>
  </div>
  {#if result?.lines.length && result.unit === 'milliseconds'}<p class="panel-foot">{linesCaveat(result)}</p>{/if}
</section>

<style>
  h2 span {
    margin-left: 6px;
    font-weight: 400;
  }
</style>
