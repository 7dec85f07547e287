<script lang="ts" module>
  /** For a row's `onclick`: a click anywhere in it follows its link. */
  export function followRowLink({ target, currentTarget }: MouseEvent): void {
    if (!(target as Element).closest('a')) (currentTarget as Element).querySelector('a')?.click();
  }
</script>

<script lang="ts">
  import QueryLink from '../controls/QueryLink.svelte';

  let { request, text }: { request: string; text: string } = $props();
</script>

<div><QueryLink to={{ request, path: [], expand: [] }} data-row class="truncate" title={text}>{text}</QueryLink></div>

<style>
  div :global(a) {
    display: block;
    color: inherit;
    line-height: 24px;
    text-decoration: none;
  }
  div :global(a:hover) {
    text-decoration: underline;
  }
</style>
