function stamp(): string {
  const now = new Date();
  const localTime = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  return localTime.slice(0, 19).replace(/[-:]/g, '').replace('T', '_');
}

/** `Shop_20250131_140500.nettrace`, in local time, and acceptable to every file system. */
export function recordingName(program: string, extension: string): string {
  const name = program.replace(/\.(dll|exe)$/i, '').replace(/^\.|[^\p{L}\p{N}.-]/gu, '_');
  return `${name.slice(0, 100)}_${stamp()}.${extension}`;
}

/** For a trace that was armed, and so got its name long before what it holds. */
export const datedNow = (file: string): string => file.replace(/\d{8}_\d{6}(?=\.nettrace$)/, stamp());
