import { notice, type Notice } from '../../../contract/notices.ts';
import type { Query } from '../../../contract/query.ts';
import { recentResults } from '../../support/memo.ts';
import { runWithinLimit } from '../../support/time-limit.ts';
import { Methods } from './methods.ts';

export interface Search {
  /** 1 for each function that matches. Absent when there is nothing to search for. */
  matches?: Uint8Array;
  notices: Notice[];
}

const regexLimitMs = 1000;

function matchRegex(methods: Methods, pattern: string): Search {
  const matches = new Uint8Array(methods.count);
  const refused = (code: string, reason: string): Search => ({
    matches: matches.fill(0),
    notices: [notice(code, `The regular expression "${pattern}" ${reason}.`, { pattern })],
  });
  let regex: RegExp;
  try {
    regex = new RegExp(pattern, 'i');
  } catch {
    return refused('bad-regex', 'is not valid');
  }
  const { name, module } = methods.functions;
  // Made beforehand, so that the time limit measures the expression alone.
  const [labels, fullNames] = [methods.sortNames.all, methods.fullNames.all];
  const hasFinished = runWithinLimit(regexLimitMs, () => {
    for (let fn = 1; fn < matches.length; fn++)
      matches[fn] = Number(
        regex.test(labels[fn]) || regex.test(fullNames[fn]) || regex.test(name[fn]) || regex.test(module[fn]),
      );
  });
  return hasFinished
    ? { matches, notices: [] }
    : refused('slow-regex', 'took too long and was stopped: avoid nested repeats, such as (a+)+');
}

const recentSearches = recentResults<Methods, Search>(4);

/** What a search box or a table's filter matches: plain text, or a regular expression where the query says so. */
export function search(methods: Methods, text: string, { regex }: Pick<Query, 'regex'>): Search {
  if (!text.trim()) return { notices: [] };
  return regex
    ? recentSearches(methods, text, () => matchRegex(methods, text))
    : { matches: methods.matching(text), notices: [] };
}
