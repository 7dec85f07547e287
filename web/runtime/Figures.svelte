<script lang="ts">
  let { figures }: { figures: [label: string, value: string][] } = $props();
</script>

<dl>
  {#each figures as [label, value], index (index)}
    <dt class="muted">{label}</dt>
    <dd>{value}</dd>
  {/each}
</dl>

<style>
  dl {
    display: grid;
    grid-template-columns: 1fr auto;
    gap: 2px 12px;
    overflow-wrap: anywhere;
    margin: 0;
    font-variant-numeric: tabular-nums;
  }
  dd {
    margin: 0;
    text-align: right;
  }
</style>
