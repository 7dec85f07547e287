import type { Command } from 'commander';
import { keepSensitive } from '../platform/sensitive.ts';
import { addFolder, shareSource } from '../platform/source-settings.ts';

export const addSymbolsOption = (command: Command): Command =>
  command
    .option(
      '--symbols <dir>',
      "also look for PDBs, and for a dump's runtime and assemblies, under this folder (repeatable)",
    )
    .on('option:symbols', (folder: string) => addFolder('symbols', folder));

export const addSourceOption = (command: Command): Command =>
  command
    .option('--source <dir>', 'also look for source files under this folder, such as your checkout (repeatable)')
    .on('option:source', (folder: string) => addFolder('source', folder));

export const addShareSourceOption = (command: Command, description: string): Command =>
  command.option('--share-source', description).on('option:share-source', shareSource);

export const addKeepSensitiveOption = (command: Command): Command =>
  command
    .option('--keep-sensitive', "include the exceptions' messages and requests' paths that a snapshot holds")
    .on('option:keep-sensitive', keepSensitive);
