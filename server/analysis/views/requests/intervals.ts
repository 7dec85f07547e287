/** Starts and ends in turn, ascending and without overlap. */
export type Intervals = number[];

/** The time that any of these covers. Each is a start and an end. */
export function unite(parts: [number, number][]): Intervals {
  const united: Intervals = [];
  for (const [start, end] of parts.sort((a, b) => a[0] - b[0])) {
    if (end <= start) continue;
    if (united.length && start <= united[united.length - 1])
      united[united.length - 1] = Math.max(end, united[united.length - 1]);
    else united.push(start, end);
  }
  return united;
}

export function lengthOf(intervals: Intervals): number {
  let length = 0;
  for (let index = 0; index < intervals.length; index += 2) length += intervals[index + 1] - intervals[index];
  return length;
}
