/** To a millionth: of a millisecond, that is the finest that any source records. */
export const withoutNoise = (value: number): number => Math.round(value * 1e6) / 1e6;

/** Rounds a series to whole numbers. Each remainder goes to the next value, so many small ones still add up. */
export function carryingRounder(scale: number): (value: number) => number {
  let remainder = 0;
  return (value) => {
    const exact = value * scale + remainder;
    const whole = Math.round(exact);
    remainder = exact - whole;
    return whole;
  };
}
