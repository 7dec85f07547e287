import { diagnosed } from './case/format.ts';
import { chromium } from './chromium/format.ts';
import { collapsed } from './collapsed/format.ts';
import { countersCsv, countersJson } from './counters/format.ts';
import { dotnetStack } from './dotnet-stack/format.ts';
import { dtp } from './dtp/format.ts';
import { dump } from './dump/format.ts';
import { etl } from './etl/format.ts';
import { helperFormat, type Format } from './format.ts';
import { gcdump } from './gcdump/format.ts';
import { perf } from './perf/format.ts';
import { pprof } from './pprof/format.ts';
import { reporter } from './reporter/format.ts';
import { speedscope } from './speedscope/format.ts';
import { stacks } from './stacks/format.ts';

/** Every format that opens. The first whose `sniff` accepts a file reads it, so those with a signature come first. */
export const formats: Format[] = [
  dtp,
  helperFormat('nettrace', 'dotnet-trace', 'Nettrace'),
  gcdump,
  helperFormat('netperf', 'dotnet-trace', '\x14\0\0\0!FastSerialization.1'),
  dump,
  etl,
  pprof,
  reporter,
  stacks,
  diagnosed,
  dotnetStack,
  countersCsv,
  countersJson,
  speedscope,
  chromium,
  perf,
  collapsed,
];
