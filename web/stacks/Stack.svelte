<script lang="ts">
  import type { Snippet } from 'svelte';
  import { plural } from '../../server/contract/format.ts';
  import type { Stacks } from '../../server/contract/schemas/stacks.ts';
  import FrameLink from '../controls/FrameLink.svelte';

  interface Props {
    title: string;
    stack: Pick<Stacks['groups'][number], 'frames' | 'frameCount'>;
    isOpen: boolean;
    children?: Snippet;
  }
  let { title, stack, isOpen, children }: Props = $props();
</script>

<details bind:open={isOpen}>
  <summary>{title}</summary>
  {#if isOpen}
    <div>
      {@render children?.()}
      <ol aria-label="Frames, innermost first">
        {#each stack.frames as method, index (index)}<FrameLink {method} />{:else}<li class="muted">
            No managed frame
          </li>{/each}
      </ol>
      {#if stack.frameCount > stack.frames.length}<p class="muted">
          and at least {plural(stack.frameCount - stack.frames.length, 'outer frame')}
        </p>{/if}
    </div>
  {/if}
</details>

<style>
  details {
    border-top: 1px solid var(--line);
  }
  summary {
    padding: 5px 0;
    font-weight: 600;
    cursor: pointer;
  }
  div {
    padding: 0 0 8px 16px;
  }
  ol {
    margin-top: 4px;
    font-size: 12px;
    line-height: 19px;
  }
</style>
