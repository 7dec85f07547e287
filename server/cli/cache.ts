import { Argument, type Command } from 'commander';
import { rm } from 'node:fs/promises';
import { formatBytes, plural } from '../contract/format.ts';
import { Cache } from '../library/cache.ts';
import { configuredCacheFolder, recordersFolder } from '../platform/user-folders.ts';

export function addCacheCommand(program: Command): void {
  program
    .command('cache')
    .description('show or clear the cache of decoded snapshots')
    .addArgument(new Argument('[action]').choices(['show', 'clear']).default('show'))
    .option('--clear', 'the same as the action clear')
    .action(async (action: string, { clear }: { clear?: boolean }) => {
      const cache = new Cache(configuredCacheFolder());
      if (clear || action === 'clear')
        await Promise.all([cache.clear(), rm(recordersFolder(), { recursive: true, force: true })]);
      const entries = await cache.entries();
      const usedBytes = entries.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0);
      console.log(
        `${cache.folder}\n${plural(entries.length, 'snapshot')}, ${formatBytes(usedBytes)} of at most ${formatBytes(cache.limitBytes)}`,
      );
    });
}
