import { expect, test } from 'vitest';
import { describeNoCause } from '../contract/case-wording.ts';
import { conclude } from './case.ts';
import { checkFix } from './check-fix.ts';

const finding = (kind: string, title: string, amount: number) => ({
  ...{ kind, title, advice: '', query: '', isUncertain: true, nextCapture: 'stacks', consequences: [] },
  impact: { amount, unit: 'count', share: 0.5 },
});
const seen = (capture: string, atMs: number, ...findings) => ({
  step: { capture, atMs, file: `${atMs}`, why: '' },
  ...{ findings, unmeasured: [], warnings: [] },
});
const withRequests = (each, routes) => ({ ...each, step: { ...each.step, adds: ['requests'], routes } });
const looks = (first: number, second: number) => [
  seen('recording', 0, finding('pending-requests', 'No answer', 5)),
  seen('stacks', 9000, finding('pending-work', `${first} calls wait for room`, first)),
  seen('stacks', 20_000, finding('pending-work', `${second} calls wait for room`, second)),
];

test.each([
  [109, 120, true],
  [50, 120, false],
])('a queue of %i and then %i explains the requests without an answer', (first, second, isUncertain) => {
  expect(conclude(looks(first, second)).findings).toMatchObject([
    { kind: 'pending-work', isUncertain, consequences: [{ kind: 'pending-requests' }] },
  ]);
});

test('a few waiting requests matter only where a recording shows that the same method gives no answer', () => {
  const few = (count: number) =>
    finding('pending-work', `Pending: ${count} calls in Permits.Find, awaiting a semaphore`, count);
  const after = (...leads) =>
    conclude([seen('recording', 0, ...leads), seen('stacks', 9000, few(3)), seen('stacks', 20_000, few(6))]).findings;
  const unanswered = (method: string) => ({ ...finding('pending-requests', 'No answer', 5), method });
  expect(after()).toEqual([]);
  expect(after(unanswered('Chat.Poll'))).toMatchObject([{ kind: 'pending-requests' }]);
  expect(after(unanswered('Permits.Find'))).toMatchObject([{ kind: 'pending-work', isUncertain: true }]);
});

test('requests that hang at both looks come before a slow await, whose own calls are no second finding', () => {
  const slow = { ...finding('slow-await', 'Slow await', 5), method: 'Scale.Read', nextCapture: undefined };
  const hung = finding('pending-work', 'Pending: 40 calls in Pool.Rent, awaiting it, of which no holder was found', 40);
  const passing = finding('pending-work', 'Pending: 40 calls in Scale.Read, awaiting a socket', 40);
  const after = (wait) =>
    conclude([seen('recording', 0, slow), seen('stacks', 9000, wait), seen('stacks', 20_000, wait)]);
  expect(after(hung).findings.map(({ title }) => title)).toEqual([hung.title, slow.title]);
  const hungThere = { ...hung, title: hung.title.replace('Pool.Rent', 'Scale.Read') };
  expect(after(hungThere).findings.map(({ title }) => title)).toEqual([hungThere.title, slow.title]);
  expect(after(hung).ruledOut).not.toContain('a deadlock');
  expect(after(passing).findings.map(({ title }) => title)).toEqual([slow.title]);
});

test('at one look, calls of a method that moves are ordinary traffic', () => {
  const look = seen('stacks', 9000, finding('pending-work', 'Pending: 11 calls in Rates.Quote, awaiting a socket', 11));
  const countWith = (moved: string[]) => conclude([{ ...seen('recording', 0), moved }, look]).findings.length;
  expect([countWith(['Rates.Quote']), countWith(['Cart.Add'])]).toEqual([0, 1]);
});

test('calls that pile up behind a starved pool are no second cause', () => {
  const [, ...stacks] = looks(50, 120);
  const cause = { ...finding('blocking-io', 'Blocking I/O', 5), isUncertain: false, nextCapture: undefined };
  const kindsWith = (consequences) =>
    conclude([seen('recording', 0, { ...cause, consequences }), ...stacks]).findings.map(({ kind }) => kind);
  expect(kindsWith([])).toEqual(['blocking-io', 'pending-work']);
  expect(kindsWith([{ kind: 'starvation' }])).toEqual(['blocking-io']);
});

test('what stands at every look and never moves is a finding if it is a request, or if nothing else moves', () => {
  const look = (atMs: number, role: string, line = 7) => ({
    ...seen('stacks', atMs),
    waiters: [{ method: 'Plans.Get', line, role, text: '2 calls in Plans.Get', count: 2, share: 0.1 }],
  });
  const after = (moved: string[], ...looks) => conclude([{ ...seen('recording', 0), moved }, ...looks]);
  const titles = (moved: string[], ...looks) => after(moved, ...looks).findings.map(({ title }) => title);
  const requests = [look(9000, 'request'), look(20_000, 'request')];
  expect(titles(['Cart.Add'], ...requests)).toEqual(['Requests stand still: 2 calls in Plans.Get']);
  expect(titles(['Plans.Get'], ...requests)).toEqual([]);
  expect(titles(['Cart.Add'], requests[0])).toEqual([]);
  expect(titles(['Cart.Add'], requests[0], look(20_000, 'request', 8))).toEqual([]);
  expect(titles([], look(9000, 'thread'))).toEqual(['None of your code was seen to run: 2 calls in Plans.Get']);
  const { findings, unseen, ruledOut } = after(['Cart.Add'], look(9000, 'call'));
  expect([findings, ruledOut.includes('a deadlock')]).toEqual([[], false]);
  expect(unseen).toContain('Not seen to move, as is normal if it waits for work: 2 calls in Plans.Get.');
  expect(describeNoCause({ findings, unseen, steps: [] })).toMatch(/^Nothing is slow, but .* 2 calls in Plans.Get.$/);
  const refusing = {
    ...seen('recording', 0, { ...finding('errors', 'Refused', 9), nextCapture: undefined }),
    moved: ['Cart.Add'],
  };
  expect(conclude([refusing, look(9000, 'call')]).findings.map(({ title }) => title)).toEqual([
    'Work stands still: 2 calls in Plans.Get',
    'Refused',
  ]);
});

test('a case without a cause says which waits it took for rest', () => {
  const rest = { text: 'Not counted, since it may be rest: 9 s of waiting in Post.Dispatch.', query: 'metric=await' };
  const { step, ...recording } = seen('recording', 0);
  const result = conclude([{ ...recording, step, unmeasured: [rest] }]);
  expect(result.unseen).toContain(rest.text);
  expect(
    [[], [{ name: 'GET /', count: 9 }]].map((routes) => describeNoCause({ ...result, steps: [{ ...step, routes }] })),
  ).toEqual([
    'Nothing is wrong, if this is meant: 9 s of waiting in Post.Dispatch.',
    'Nothing is wrong: it looks healthy at this load.',
  ]);
});

test('a check without the earlier traffic calls nothing gone or healthy', () => {
  const { step } = seen('recording', 0);
  const earlier = {
    findings: [finding('lock', 'A lock', 1)],
    steps: [{ ...step, routes: [{ name: 'GET /', count: 90 }] }],
  };
  const check = checkFix(earlier, [], [{ step }]);
  expect(check.outcome).toBe('unclear');
  expect(describeNoCause({ findings: [], steps: [step], check })).toBe('No cause showed itself this time.');
});

test('a cause is not gone while its route gets no requests, or any usual route if it names none', () => {
  const stepWith = (counts) => ({
    ...seen('recording', 0).step,
    routes: Object.entries(counts).map(([name, count]) => ({ name, count })),
  });
  const earlier = stepWith({ 'GET /book': 50, 'GET /list': 400, 'GET /rare': 2 });
  const checked = (consequences, counts) =>
    checkFix(
      { findings: [{ ...finding('pending-work', 'Pending', 9), consequences }], steps: [earlier] },
      [],
      [{ step: stepWith(counts) }],
    );
  const unanswered = [{ kind: 'pending-requests', query: 'view=requests&request=GET+/book' }];
  for (const consequences of [unanswered, []])
    expect(checked(consequences, { 'GET /list': 400 }).text).toMatch(/^It is unclear .* GET \/book got far fewer/);
  expect(checked(unanswered, { 'GET /book': 40 }).text).toMatch(/^The cause is gone\./);
  expect(checked([], { 'GET /book': 40, 'GET /list': 400 }).text).toMatch(/^The cause is gone, if the program did/);
});

test('a cause that has only moved or changed its form is not gone', () => {
  const took = (meanMs: number) => withRequests(seen('recording', 0), [{ name: 'GET /cart', count: 50, meanMs }]);
  const timed = (kind: string, method: string) => ({
    ...{ ...finding(kind, `${method} takes 190 ms per request of GET /cart`, 9000), method, isUncertain: false },
    impact: { amount: 9000, unit: 'milliseconds', share: 0.9 },
  });
  const earlier = { findings: [timed('repeated-calls', 'Carts.Price')], steps: [took(190).step] };
  const outcomeOf = (meanMs: number, ...findings) => checkFix(earlier, findings, [took(meanMs)]).outcome;
  expect(outcomeOf(190, timed('repeated-calls', 'Carts.PriceOne'))).toBe('remains');
  expect(outcomeOf(188, timed('async-lock', 'Carts.PriceOne'))).toBe('unclear');
  expect(checkFix(earlier, [], [took(6)]).text).toMatch(/^The cause is gone\..* took 190 ms, and now takes 6.00 ms\.$/);
});

test('a busy method that has only shrunk is not gone', () => {
  const cause = {
    ...finding('dominant-method', 'Parse takes', 0),
    method: 'Parse',
    snapshot: '0',
    impact: { amount: 3000 },
  };
  const outcomeOf = (amount: number) =>
    checkFix({ findings: [cause], steps: [] }, [], [{ ...seen('recording', 0), parts: [{ owner: 'Parse', amount }] }])
      .outcome;
  expect([outcomeOf(1200), outcomeOf(200)]).toEqual(['unclear', 'gone']);
});

test('work that hung or died is gone only once it moves', () => {
  const outcomeOf = (kind: string, moved: string[], waiters) => {
    const earlier = { findings: [finding(kind, 'It stopped in Audit.Ship, for good', 1)], steps: [] };
    return checkFix(
      earlier,
      [],
      [
        { ...seen('recording', 0), moved },
        { ...seen('stacks', 9000), waiters },
      ],
    ).outcome;
  };
  const waiting = [{ method: 'Audit.Ship', role: 'call' }];
  expect([outcomeOf('pending-work', [], waiting), outcomeOf('failed-task', [], [])]).toEqual(['unclear', 'unclear']);
  expect(['pending-work', 'failed-task'].map((kind) => outcomeOf(kind, ['Audit.Ship'], waiting))).toEqual([
    'gone',
    'gone',
  ]);
});

test('a wait that may never end explains requests without an answer at one look, and has their source', () => {
  const place = { file: 'Booking.cs', line: 24 };
  const unanswered = {
    ...finding('pending-requests', 'No answer', 50),
    ...place,
    snapshot: '1',
    sourceQuery: 'view=source',
  };
  const title = 'Pending: 90 calls in Book, awaiting it, of which no holder was found';
  const wait = { ...finding('pending-work', title, 90), ...place, snapshot: '2', sourceQuery: '' };
  expect(conclude([seen('stacks', 0, wait), seen('recording', 9000, unanswered)]).findings).toMatchObject([
    { title, snapshot: '2', sourceSnapshot: '1', sourceQuery: 'view=source', consequences: [{ title: 'No answer' }] },
  ]);
});

test('a finding that is too far down to be listed is not ruled out', () => {
  const kinds = ['finalizer', 'gc', 'logging', 'exceptions', 'spinning', 'errors'];
  const recording = seen(
    'recording',
    0,
    ...kinds.map((kind) => ({ ...finding(kind, kind, 5), nextCapture: undefined })),
  );
  const { findings, ruledOut } = conclude([withRequests(recording, [{ name: 'GET /', count: 9 }])]);
  expect(findings).toHaveLength(5);
  expect(ruledOut).toContain('repeated calls');
  expect(ruledOut).not.toContain('failing routes');
});

test('only what was looked at is ruled out', () => {
  const ofWorker = conclude([withRequests(seen('recording', 0), []), seen('heap', 9000)]).ruledOut;
  expect(ofWorker).toContain('slow HTTP, SQL and Redis calls');
  expect(ofWorker.filter((text) => /repeated|routes|leak/.test(text))).toEqual([]);
  const [recording, ...stacks] = looks(50, 50);
  expect(conclude([withRequests(recording, []), ...stacks]).ruledOut.join()).not.toMatch(/calls|locks/);
});

test.each([
  [2e6, false, [{ isUncertain: true, advice: 'If that goes on, it is 720 MB an hour. Limit it.' }]],
  [9e6, false, [{ isUncertain: false }]],
  [2e6, true, []],
])('%i bytes that grew in 10 s, harmlessly: %s', (amount, isUncertain, expected) => {
  const impact = { amount, unit: 'bytes', share: 0.2 };
  const growth = { ...finding('heap-holder', 'It grew', 0), advice: 'Limit it.', nextCapture: undefined };
  const { findings, ruledOut } = conclude([
    seen('heap', 9000),
    seen('heap', 19_000, { ...growth, impact, isUncertain }),
  ]);
  expect(findings).toMatchObject(expected);
  expect(ruledOut.includes('a fast leak')).toBe(!expected.length);
});

test('a trifle that grew beside a leak is no second finding', () => {
  const growth = (amount: number) => ({
    ...finding('timers', '', 0),
    isUncertain: false,
    impact: { amount, unit: 'bytes' },
  });
  const { findings } = conclude([seen('heap', 9000), seen('heap', 19_000, growth(2e6), growth(130e3))]);
  expect(findings.map(({ impact }) => impact.amount)).toEqual([2e6]);
});

test('a little growth comes after calls that pile up', () => {
  const growth = {
    ...finding('heap-holder', 'It grew', 0),
    isUncertain: false,
    impact: { amount: 1e6, unit: 'bytes' },
  };
  const { findings } = conclude([...looks(50, 50), seen('heap', 9000), seen('heap', 19_000, growth)]);
  expect(findings.map(({ kind }) => kind)).toEqual(['pending-work', 'heap-holder']);
});

test('a gap that two recordings have is named once', () => {
  const sliced = (percent: number) => ({ ...seen('recording', percent), warnings: [`Recorded for ${percent}%.`] });
  expect(conclude([sliced(9), sliced(45)]).unseen.filter((text) => text.startsWith('Recorded'))).toEqual([
    'Recorded for 45%.',
  ]);
});

test.each([true, false])('stacks rule out a deadlock unless they are sampled: %s', (isSampled) => {
  const { ruledOut } = conclude([seen('recording', 0), { ...seen('stacks', 9000), isSampled }]);
  expect(ruledOut.includes('a deadlock')).toBe(!isSampled);
});
