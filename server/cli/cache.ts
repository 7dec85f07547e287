import { Argument, type Command } from 'commander';
import { formatBytes, plural } from '../contract/format.ts';
import { Cache, configuredCacheFolder } from '../library/cache.ts';

export function addCacheCommand(program: Command): void {
  program
    .command('cache')
    .description('show or clear the cache of decoded snapshots')
    .addArgument(new Argument('[action]').choices(['show', 'clear']).default('show'))
    .option('--clear', 'the same as the action clear')
    .action(async (action: string, { clear }: { clear?: boolean }) => {
      const cache = new Cache(configuredCacheFolder());
      if (clear || action === 'clear') await cache.clear();
      const entries = await cache.entries();
      const usedBytes = entries.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0);
      console.log(
        `${cache.folder}\n${plural(entries.length, 'snapshot')}, ${formatBytes(usedBytes)} of at most ${formatBytes(cache.limitBytes)}`,
      );
    });
}
