import envPaths from 'env-paths';
import { join, resolve } from 'node:path';

export const configuredCacheFolder = (): string =>
  resolve(process.env.DOTFLAME_CACHE_DIR || envPaths('dotflame', { suffix: '' }).cache);

export const recordersName = 'dotflame-recorders';

/** For the recorders that are sent to other machines. */
export const recordersFolder = (): string => join(configuredCacheFolder(), recordersName);

/** For what cannot be made again, unlike the cache. */
export const configFolder = (): string =>
  resolve(process.env.DOTFLAME_CONFIG_DIR || envPaths('dotflame', { suffix: '' }).config);
