<script lang="ts">
  import { formatValue } from '../../server/contract/format.ts';
  import type { Lines } from '../../server/contract/schemas/lines.ts';
  import QueryLink from '../controls/QueryLink.svelte';
  import { scrollWithinPanel } from '../controls/scroll-within-panel.ts';
  import ShareCell from '../controls/ShareCell.svelte';
  import { colourLines } from './colour-lines.ts';

  let { result, hottest }: { result: Lines; hottest?: number } = $props();

  const { text, unit, subject } = $derived(result);
  const byLine = $derived(new Map(result.lines.map((row) => [row.line, row])));
  const coloured = $derived(colourLines(text?.lines ?? [], result.file ?? ''));
  const numbers = $derived(
    [...new Set([...byLine.keys(), ...coloured.map((_, index) => (text?.startLine ?? 0) + index)])].sort(
      (a, b) => a - b,
    ),
  );
</script>

<div>
  <table>
    <thead>
      <tr>
        <th scope="col" class="number" style:width="128px">Total</th>
        <th scope="col" class="number" style:width="68px">Own</th>
        <th scope="col" class="number" style:width="72px">Line</th>
        <th scope="col">{text ? 'Code, and what it calls' : 'What it calls'}</th>
      </tr>
    </thead>
    <tbody>
      {#each numbers as line (line)}
        {const row = $derived(byLine.get(line))}
        <tr class={{ hottest: line === hottest }} {@attach line === hottest && scrollWithinPanel}>
          {#if row}<ShareCell value={row.inclusive} whole={subject?.inclusive ?? 0} {unit} isUser />{:else}<td
            ></td>{/if}
          <td class="number">{row?.exclusive ? formatValue(row.exclusive, unit) : ''}</td>
          <td class="number muted">{line}{row?.lastLine ? `–${row.lastLine}` : ''}</td>
          <td class="code">
            <code>
              {#each coloured[line - (text?.startLine ?? 0)] ?? [] as token, index (index)}
                <span data-kind={token.kind}>{token.text}</span>
              {/each}
            </code>
            {#if row?.callees.length}
              <p class="muted">
                {#each row.callees as { method, inclusive } (method.key)}
                  <span>
                    → <QueryLink to={{ selected: method.key }} title={method.displayName}>{method.label}</QueryLink>
                    {formatValue(inclusive, unit)}
                  </span>
                {/each}
                {#if row.calleeCount > row.callees.length}<span>
                    and {row.calleeCount - row.callees.length} more
                  </span>{/if}
              </p>
            {/if}
          </td>
        </tr>
      {/each}
    </tbody>
  </table>
</div>

<style>
  table {
    min-width: 560px;
  }
  tbody :global(td) {
    height: 19px;
    vertical-align: top;
  }
  .hottest {
    background: var(--accent-wash);
  }
  code {
    white-space: pre-wrap;
    overflow-wrap: anywhere;
    tab-size: 4;
  }
  p {
    display: flex;
    flex-wrap: wrap;
    gap: 0 12px;
    font-size: 12px;
    line-height: 24px;
    white-space: normal;
  }
  [data-kind='keyword'],
  [data-kind='boolean'] {
    color: light-dark(#0b4fc4, #8ab8ff);
  }
  [data-kind='string'],
  [data-kind='char'],
  [data-kind='number'] {
    color: light-dark(#9a2a14, #f0ab8a);
  }
  [data-kind='comment'] {
    color: var(--good);
  }
  [data-kind='class-name'] {
    color: light-dark(#11646f, #6fd3c7);
  }
</style>
