import { closeSync, openSync, readSync, type PathLike } from 'node:fs';
import { openGzip } from './archives/gzip.ts';
import { archiveProblem, readHead } from './archives/streams.ts';
import { detect, detectByName, headBytes, type Detection } from './detect.ts';

/** A snapshot in a file: the file itself, or something packed in it. */
export interface Content extends Detection {
  archive?: 'zip' | 'gzip';
  /** Its name in a zip. */
  member?: string;
  /** It is a capture of a case, which stands for it in lists. */
  isInCase?: boolean;
  /** The decode also lists every event. */
  listsEvents?: 'events' | `events:${number}`;
}

const onlyLttng: Content = {
  format: 'lttng',
  refusal:
    'This perfcollect archive has only LTTng events, which dotflame cannot read, and no samples of perf: collect again without -noperf, -gconly, -gccollectonly and -gcwithheap, or use dotflame record.',
};

const headBuffer = Buffer.allocUnsafe(headBytes);

/** Without a stream, which would cost more than the read: a list does this for every file in its folder. */
export function readFileHead(file: PathLike): Buffer {
  const descriptor = openSync(file, 'r');
  try {
    return Buffer.from(headBuffer.subarray(0, readSync(descriptor, headBuffer)));
  } finally {
    closeSync(descriptor);
  }
}

const isArchive = ({ format }: Detection): boolean => format === 'zip' || format === 'gzip';

function packedIn(archive: 'zip' | 'gzip', detection: Detection, name: string): Content {
  if (!isArchive(detection)) return { ...detection, archive };
  return {
    ...detectByName(name),
    format: detection.format,
    archive,
    refusal: 'This is an archive inside an archive: unpack the outer one.',
  };
}

async function contentsOfZip(file: string): Promise<Content[]> {
  const { listZip } = await import('./archives/zip.ts');
  const members = [...(await listZip(file))].map(([member, detection]) => ({
    ...packedIn('zip', detection, member),
    member,
  }));
  // perfcollect keeps perf's own file beside its text.
  const hasPerfText = members.some(({ format }) => format === 'perf');
  const related = members.filter(({ isUnrelated, format }) => !isUnrelated && !(hasPerfText && format === 'perf-data'));
  const cases = related.filter(({ format }) => format === 'case');
  if (cases.length === 1 && cases[0].member === 'case.json')
    return related.map((each) => ({ ...each, isInCase: each !== cases[0] }));
  const hasSamples = related.some(({ format, refusal }) => !refusal || format === 'perf-data');
  if (!hasSamples && members.some(({ member }) => /(^|\/)lttngTrace\//.test(member))) return [onlyLttng];
  // Visual Studio's and dotMemory's own files are zips too, and their name says more than their entries do.
  const byName = detectByName(file);
  if (related.some(({ refusal }) => !refusal) || (related.length && byName.format === 'unknown')) return related;
  return [
    byName.format === 'unknown'
      ? { ...byName, refusal: 'The archive holds no snapshot: check that it is the right one.' }
      : byName,
  ];
}

/** Never empty: a file that holds no snapshot gives one entry that says why. */
export async function contentsOf(file: string): Promise<Content[]> {
  const detection = detect(readFileHead(file), file);
  try {
    if (detection.format === 'zip') return await contentsOfZip(file);
    if (detection.format === 'gzip') return [packedIn('gzip', detect(await readHead(openGzip(file)), file), file)];
  } catch (error) {
    return [{ ...detection, refusal: archiveProblem(error).message }];
  }
  return [detection];
}
