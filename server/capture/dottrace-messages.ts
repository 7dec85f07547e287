/** A line such as `##dotTrace["snapshot-saved", {pid: 1, filename: "a.dtp"}]`. It is not JSON: keys may lack quotes. */
export interface ServiceMessage {
  name: string;
  pid?: number;
  filename?: string;
}

/** A Windows path may come with its backslashes as they are, and `C:\temp\new` must not get a tab and a line feed. */
function unescaped(text: string): string {
  if (/^([a-z]:|\\)\\(?!\\)/i.test(text)) return text;
  try {
    return JSON.parse(`"${text}"`) as string;
  } catch {
    return text;
  }
}

/** What precedes the message is ignored: a byte order mark, or a line that the profiled program has not ended. */
export function parseServiceMessage(line: string): ServiceMessage | undefined {
  const [, name, fields] = /##dotTrace\[\s*"([^"]+)"(.*)\]\s*$/.exec(line) ?? [];
  if (!name) return undefined;
  const message: ServiceMessage = { name };
  for (const [, key, text, number] of fields.matchAll(/"?([\w-]+)"?\s*:\s*(?:"((?:[^"\\]|\\.)*)"|(\d+))/g)) {
    if (key === 'pid') message.pid = Number(number ?? text);
    if (key === 'filename' && text) message.filename = unescaped(text);
  }
  return message;
}

/** dottrace takes a command only if it starts on a new line and ends with a carriage return. */
export const serviceCommand = (name: 'get-snapshot' | 'disconnect'): string => `\n##dotTrace["${name}"]\r\n`;
