<script lang="ts">
  import { formatPlace } from '../../server/contract/place.ts';
  import type { Method } from '../../server/contract/schemas/basics.ts';
  import { colourOf } from '../flame/colours.ts';

  let { method }: { method: Method } = $props();

  const owner = $derived(method.label.slice(0, -method.shortLabel.length));
  const parameters = $derived(
    method.displayName.slice(method.displayName.lastIndexOf(method.label) + method.label.length),
  );
</script>

<span class="method" title={[method.displayName, method.module, formatPlace(method)].filter(Boolean).join('\n')}>
  <span class="swatch" style:background={colourOf(method)}></span><span
    class={['label', owner.length > 7 && 'has-long-owner']}
  >
    <span class="owner truncate">{owner}</span><span class="member truncate {method.origin}">
      {method.shortLabel}
    </span>
  </span><span class="parameters truncate muted">{parameters}</span>{#if method.isUnknown}<span class="tag">
      unknown
    </span>{/if}
</span>

<style>
  .method {
    display: flex;
    align-items: center;
    min-width: 0;
  }
  .swatch {
    flex: none;
    width: 8px;
    height: 8px;
    margin-right: 6px;
    border-radius: 2px;
  }
  /* When space is short, the parameters are clipped first, then the type, and the method's own name last. */
  .label {
    display: flex;
    min-width: 0;
  }
  .owner {
    color: var(--muted);
  }
  .member {
    flex: none;
    max-width: 100%;
  }
  /* Leaves room for an ellipsis, without which a type's first letter reads as another type. */
  .has-long-owner .member {
    max-width: calc(100% - 3.5ch);
  }
  .parameters {
    flex: 1 1 0;
  }
  .tag {
    flex: none;
    margin-left: 4px;
    padding: 0 4px;
    border: 1px dashed var(--muted);
    border-radius: 3px;
    font-size: 11px;
    line-height: 14px;
  }
  .user {
    font-weight: 600;
  }
</style>
