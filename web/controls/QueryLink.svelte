<script lang="ts">
  import type { HTMLAnchorAttributes } from 'svelte/elements';
  import type { Query } from '../../server/contract/query.ts';
  import { address } from '../state/address.svelte.ts';

  let { to, children, ...rest }: HTMLAnchorAttributes & { to: Partial<Query> } = $props();

  function follow(event: MouseEvent): void {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    address.change(to);
  }
</script>

<a href={address.hrefWith(to)} onclick={follow} {...rest}>{@render children?.()}</a>
