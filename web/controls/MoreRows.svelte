<script lang="ts">
  import { formatCount } from '../../server/contract/format.ts';

  let { remaining, onmore }: { remaining: number; onmore: () => void } = $props();

  function loadWhenSeen(button: HTMLElement): () => void {
    const observer = new IntersectionObserver((entries) => entries.some((entry) => entry.isIntersecting) && onmore());
    observer.observe(button);
    return () => observer.disconnect();
  }
</script>

{#if remaining > 0}
  <!-- No stop for Tab, which would scroll to the table's end. The arrow keys bring it into view, and that loads more. -->
  <!-- Recreated for each page, since IntersectionObserver does not fire again for a button that stays visible. -->
  {#key remaining}<button class="plain link" tabindex="-1" onclick={onmore} {@attach loadWhenSeen}>
      {formatCount(remaining)} more
    </button>{/key}
{/if}

<style>
  button {
    margin: 4px 10px;
  }
</style>
