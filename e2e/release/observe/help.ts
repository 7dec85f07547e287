import { dotflame } from '../../../server/testing/programs.ts';
import type { Facts, Release } from '../release.ts';

const helpOf = async (...command: string[]): Promise<string> => (await dotflame([...command, '--help'])).stdout;

function flagFacts(help: string, choices: Record<string, string[]> = {}): string[] {
  const entries = help.matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)( <)?(.*(?:\n {3}.*)*)/gm);
  return [...entries].flatMap(([, short, long, takesValue, description]) => [
    takesValue ? `${long} takes a value` : `${long} is a switch`,
    ...(short ? [`${short} means ${long}`] : []),
    ...(choices[long] ?? [])
      .filter((choice) => description.split(/[^\w-]+/).includes(choice))
      .map((choice) => `${long} offers ${choice}`),
  ]);
}

/** Commands and flags, as `--help` lists them. */
export async function observeHelp({ probes }: Release): Promise<Facts> {
  const overview = await helpOf();
  const commands = [...overview.matchAll(/^ {2}([a-z][\w-]*)/gm)].map(([, name]) => name);
  const facts: Facts = { dotflame: [...commands.map((name) => `command ${name}`), ...flagFacts(overview)] };
  for (const name of commands.filter((each) => each !== 'help'))
    facts[name] = flagFacts(await helpOf(name), probes.flagChoices[name]);
  return facts;
}
