function stamp(): string {
  const now = new Date();
  const localTime = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  return localTime.slice(0, 19).replace(/[-:]/g, '').replace('T', '_');
}

/** Acceptable to every file system, and no path, whatever a process calls itself. */
export function safeName(program: string): string {
  const letters = [...program.replace(/\.(dll|exe)$/i, '').replace(/^\.|[^\p{L}\p{N}.-]/gu, '_')].slice(0, 100);
  while (Buffer.byteLength(letters.join('')) > 100) letters.pop();
  return letters.join('');
}

/** `Shop_20250131_140500.nettrace`, in local time. Only an armed trace can hold what triggered it, so others say it here. */
export function recordingName(program: string, extension: string, condition?: string): string {
  const trigger = condition ? `_${safeName(condition.replace(/[\s%]/g, '').replace('>', '-over-'))}` : '';
  return `${safeName(program)}_${stamp()}${trigger}.${extension}`;
}

const defaultDate = /\d{8}_\d{6}(?=\.nettrace$)/;
export const hasDefaultName = (file: string): boolean => defaultDate.test(file);

/** For a trace that was armed, and so got its name long before what it holds. */
export const datedNow = (file: string): string => file.replace(defaultDate, stamp());
