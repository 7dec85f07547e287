<script lang="ts">
  import type { Snippet } from 'svelte';

  /** It lies beside this point of the window, on the side that has room. */
  let { x, y, children }: { x: number; y: number; children: Snippet } = $props();

  const place = (position: number, extent: number, near: string, far: string): string =>
    position < extent * 0.6 ? `${near}: ${position + 14}px` : `${far}: ${extent - position + 14}px`;
</script>

<div
  class="tooltip"
  role="tooltip"
  style="{place(x, innerWidth, 'left', 'right')}; {place(y, innerHeight, 'top', 'bottom')}"
>
  {@render children()}
</div>

<style>
  .tooltip {
    position: fixed;
    z-index: 10;
    max-width: min(520px, 38vw);
    padding: 8px 10px;
    border: 1px solid var(--line);
    border-radius: 6px;
    background: var(--panel);
    box-shadow: var(--shadow);
    pointer-events: none;
    overflow-wrap: anywhere;
    white-space: normal;
  }
  @media (width < 700px) {
    .tooltip {
      inset: auto 8px 8px !important;
      max-width: none;
    }
  }
</style>
