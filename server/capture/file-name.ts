/** `Shop_20250131_140500.nettrace`, in local time, and acceptable to every file system. */
export function recordingName(program: string, extension: string): string {
  const now = new Date();
  const name = program.replace(/\.(dll|exe)$/i, '').replace(/^\.|[^\p{L}\p{N}.-]/gu, '_');
  const localTime = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  return `${name.slice(0, 100)}_${localTime.slice(0, 19).replace(/[-:]/g, '').replace('T', '_')}.${extension}`;
}
