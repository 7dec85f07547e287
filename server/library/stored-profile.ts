import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Profile } from '../profile/profile.ts';
import { fromStoredForm, storedFiles, type StoredDocument } from '../profile/stored-form.ts';

export function loadProfile(entry: string): Profile {
  const document = JSON.parse(readFileSync(join(entry, storedFiles.document), 'utf8')) as StoredDocument;
  return fromStoredForm(document, new Uint8Array(readFileSync(join(entry, storedFiles.columns))).buffer);
}
