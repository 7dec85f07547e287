import type { Dataset } from '../../model/dataset.ts';
import { JsonReader, Words } from '../text/json-reader.ts';
import { damaged, truncatedFile } from '../text/problems.ts';
import type { TextWindow } from '../text/text-window.ts';
import { Readings } from './readings.ts';

const documentKeys = new Words(['TargetProcess', 'Events']);
const textKeys = ['timestamp', 'provider', 'name', 'tags', 'meterTags', 'instrumentTags', 'counterType'] as const;
const eventKeys = new Words([...textKeys, 'value']);

function readEvent(json: JsonReader, readings: Readings): void {
  const texts: Partial<Record<(typeof textKeys)[number], string>> = {};
  let value: number | undefined;
  for (let more = json.enterObject(); more; more = json.nextMember()) {
    const key = json.key(eventKeys);
    if (json.skipNull()) continue;
    if (key === 'value') value = json.number();
    else if (key) texts[key] = json.string();
    else json.skipValue();
  }
  const { timestamp, provider, name: display, counterType: type = '' } = texts;
  if (!timestamp || !provider || !display || value === undefined)
    throw damaged('a reading lacks its time, provider, name or value');
  const tags = [texts.meterTags, texts.instrumentTags, texts.tags].filter(Boolean).join(',');
  readings.add({ timestamp, provider, display, tags, type, value });
}

export function readCountersJson(window: TextWindow): Dataset {
  const json = new JsonReader(window);
  const readings = new Readings();
  let program: string | undefined;
  const isTruncated = json.readDocument(() => {
    for (let more = json.enterObject(); more; more = json.nextMember()) {
      const key = json.key(documentKeys);
      if (key === 'TargetProcess' && json.isAtString()) program = json.string().replace(/^.*[\\/]/, '') || undefined;
      else if (key !== 'Events') json.skipValue();
      else for (let more = json.enterArray(); more; more = json.nextElement()) readEvent(json, readings);
    }
  });
  return readings.toDataset(
    { format: 'counters-json', program },
    isTruncated ? [truncatedFile(window.input.sizeBytes)] : [],
  );
}
