import { crc32 } from 'node:zlib';
import { readVersions } from '../platform/installation.ts';

const analysisVersion = readVersions().analysis;

/** For results that are kept in a cache entry. The entry stays valid when the analysis code changes, but they do not. */
export const checksumOf = (content: string | Uint8Array): string => `${analysisVersion} ${crc32(content)}`;
