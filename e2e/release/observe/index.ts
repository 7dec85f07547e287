import type { Facts, Release } from '../release.ts';
import { observeCommands } from './commands.ts';
import { observeHelp } from './help.ts';
import { observeRecorder } from './recorder.ts';
import { observeRoutes } from './routes.ts';
import { observeSettings } from './settings.ts';
import { observeShareKey } from './share-key.ts';

/** Each looks at the built product from outside. The names are the sections of facts.json. */
export const observers: Record<string, (release: Release) => Promise<Facts>> = {
  flags: observeHelp,
  commands: observeCommands,
  routes: observeRoutes,
  recorder: observeRecorder,
  settings: observeSettings,
  'share key': observeShareKey,
};
