<script lang="ts">
  /** `colour` names a variable of the theme. */
  let { entries }: { entries: [colour: string, label: string][] } = $props();
</script>

<span class="legend muted">
  {#each entries as [colour, label] (label)}<span><i style:background="var(--{colour})"></i>{label}</span>{/each}
</span>

<style>
  .legend {
    display: inline-flex;
    flex-wrap: wrap;
    gap: 0 12px;
    font-size: 12px;
  }
  i {
    display: inline-block;
    width: 8px;
    height: 8px;
    margin-right: 4px;
    border-radius: 2px;
  }
</style>
