<script lang="ts">
  import type { Query } from '../../server/contract/query.ts';
  import { Remote } from '../state/remote.svelte.ts';
  import { apiUrl } from '../state/routes.ts';

  let { query, line }: { query: Query; line: number } = $props();

  const around = 2;
  const remote = new Remote(() => apiUrl('lines', query));
  const { startLine, lines } = $derived(remote.value?.text ?? { startLine: 0, lines: [] });
  const shown = $derived(
    lines
      .map((text, at) => ({ text, number: startLine + at }))
      .filter(({ number }) => Math.abs(number - line) <= around),
  );
</script>

{#if shown.length}
  <div>
    {#each shown as { text, number } (number)}
      <code aria-current={number === line || undefined}><span class="muted">{number}</span>{text}</code>
    {/each}
  </div>
{/if}

<style>
  div {
    margin-top: 4px;
    border: 1px solid var(--line);
    border-radius: 5px;
  }
  code {
    display: block;
    padding: 1px 8px;
    white-space: pre-wrap;
  }
  code[aria-current] {
    background: var(--accent-wash);
  }
  span {
    display: inline-block;
    width: 36px;
  }
</style>
