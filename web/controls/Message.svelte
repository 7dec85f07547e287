<script lang="ts">
  import type { Snippet } from 'svelte';

  let { title, role = 'status', children }: { title: string; role?: 'status' | 'alert'; children?: Snippet } = $props();
</script>

<div class="message" {role}>
  <h2>{title}</h2>
  {@render children?.()}
</div>

<style>
  .message {
    display: flex;
    flex-direction: column;
    align-items: center;
    gap: 10px;
    max-width: 640px;
    margin: 0 auto;
    padding: 40px 20px;
    color: var(--muted);
    text-align: center;
    overflow-wrap: anywhere;
  }
  h2 {
    color: var(--text);
    font-size: 14px;
  }
</style>
