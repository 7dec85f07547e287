<script lang="ts">
  let { name }: { name: string } = $props();

  const lastPart = $derived(name.lastIndexOf('.') + 1);
</script>

<!-- Cut in the middle: the column is sorted by a name's start, and its end tells it from its neighbours. -->
<td class="muted" title={name}>
  <div>
    {#if lastPart}<span class="truncate start">{name.slice(0, lastPart)}</span>{/if}<span class="truncate">
      {name.slice(lastPart)}
    </span>
  </div>
</td>

<style>
  td {
    padding-right: 0;
  }
  div {
    display: flex;
  }
  .start {
    flex-shrink: 10000;
    min-width: 2.4em;
  }
</style>
