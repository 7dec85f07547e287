import type { Command } from 'commander';
import { addFolder, shareSource } from '../platform/source-settings.ts';

export const addSymbolsOption = (command: Command): Command =>
  command
    .option('--symbols <dir>', 'also look for PDBs under this folder (repeatable)')
    .on('option:symbols', (folder: string) => addFolder('symbols', folder));

export const addSourceOption = (command: Command): Command =>
  command
    .option('--source <dir>', 'also look for source files under this folder, such as your checkout (repeatable)')
    .on('option:source', (folder: string) => addFolder('source', folder));

export const addShareSourceOption = (command: Command, description: string): Command =>
  command.option('--share-source', description).on('option:share-source', shareSource);
