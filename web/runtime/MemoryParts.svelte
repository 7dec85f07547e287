<script lang="ts">
  import { explainMemory, memoryParts, residentBytes, runningMechanism } from '../../server/contract/memory.ts';
  import type { Memory } from '../../server/contract/schemas/counters.ts';
  import type { Ledger } from '../../server/contract/schemas/diagnosis.ts';
  import LedgerBar from '../snapshot/LedgerBar.svelte';
  import Charts from './Charts.svelte';
  import type { TimeSpan } from './time-axis.ts';

  let { memory, ...span }: { memory: Memory } & TimeSpan = $props();

  const ledger: Ledger = $derived({
    question: 'memory',
    label: span.isLive ? 'resident' : 'resident at the end',
    unit: 'bytes',
    total: residentBytes(memory.last),
    parts: memoryParts.map((part) => ({ mechanism: runningMechanism(part), amount: memory.last[part], query: '' })),
    unmeasured: [],
  });
</script>

<LedgerBar {ledger} isExpanded={false} />
<p class="muted">{explainMemory(memory.last)}</p>
<Charts all={memory.parts} {...span} />

<style>
  p {
    font-size: 12px;
  }
</style>
