import type { Dataset } from '../../model/dataset.ts';
import { JsonReader, Words } from '../text/json-reader.ts';
import { truncatedFile } from '../text/problems.ts';
import { SkippedLines } from '../text/skipped-lines.ts';
import type { TextWindow } from '../text/text-window.ts';
import { Readings } from './readings.ts';

const documentKeys = new Words(['TargetProcess', 'Events']);
const textKeys = ['timestamp', 'provider', 'name', 'tags', 'meterTags', 'instrumentTags', 'counterType'] as const;
const eventKeys = new Words([...textKeys, 'value']);

/** dotnet-counters writes NaN and Infinity bare, and other tools make a null or a string of them. */
function readValue(json: JsonReader): number | undefined {
  if (json.skipNull() || json.skipNonFinite()) return NaN;
  if (!json.isAtString()) return json.number();
  const text = json.string();
  return /^(-?(\d+(\.\d+)?(e[-+]?\d+)?|Infinity)|NaN)$/i.test(text) ? Number(text) : undefined;
}

function readEvent(json: JsonReader, readings: Readings): boolean {
  const texts: Partial<Record<(typeof textKeys)[number], string>> = {};
  let value: number | undefined;
  for (let more = json.enterObject(); more; more = json.nextMember()) {
    const key = json.key(eventKeys);
    if (key === 'value') value = readValue(json);
    else if (key && json.isAtString()) texts[key] = json.string();
    else json.skipValue();
  }
  const { timestamp, provider, name: display, counterType: type = '' } = texts;
  if (!timestamp || !provider || !display || value === undefined || !readings.acceptsTime(timestamp)) return false;
  const tags = [texts.meterTags, texts.instrumentTags, texts.tags].filter(Boolean).join(',');
  readings.add({ timestamp, provider, display, tags, type, value });
  return true;
}

export function readCountersJson(window: TextWindow): Dataset {
  const json = new JsonReader(window);
  const skipped = new SkippedLines(
    'without a time, provider, name and value',
    'open the file that dotnet-counters wrote',
    'reading',
  );
  const readings = new Readings(skipped);
  let program: string | undefined;
  const isTruncated = json.readDocument(() => {
    for (let more = json.enterObject(); more; more = json.nextMember()) {
      const key = json.key(documentKeys);
      if (key === 'TargetProcess' && json.isAtString()) program = json.string().replace(/^.*[\\/]/, '') || undefined;
      else if (key !== 'Events') json.skipValue();
      else
        for (let more = json.enterArray(), number = 1; more; more = json.nextElement(), number++)
          if (!readEvent(json, readings)) skipped.add(number);
    }
  });
  return readings.toDataset(
    { format: 'counters-json', program },
    isTruncated ? [truncatedFile(window.input.sizeBytes)] : [],
  );
}
