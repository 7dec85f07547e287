export interface Range {
  start: number;
  end: number;
}

/** The ranges are sorted by their start. */
export function rangeAt<Each extends Range>(ranges: Each[], address: number): Each | undefined {
  let [low, high] = [0, ranges.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ranges[middle].start <= address) low = middle + 1;
    else high = middle;
  }
  return low > 0 && address < ranges[low - 1].end ? ranges[low - 1] : undefined;
}
