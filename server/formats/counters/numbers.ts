import type { Problem } from '../../contract/schemas/basics.ts';

type Mark = '.' | ',';

const longestNumberChars = 400;
const plain = /^[-+]?(?:\d+|\d*([.,])\d+)(?:e[-+]?\d+)?$/i;
const grouped = /^[-+]?[1-9]\d{0,2}([.,\s'’])(?:\d{2,3}\1)*\d{3}(?:(?!\1)([.,])\d+)?$/;
const otherMark = { '.': ',', ',': '.' } as const;

/** A CSV's numbers. What 2,410 or 2.410 means shows only in the file's other numbers, so such rows are settled last. */
export class Numbers {
  /** The first number that shows a mark to have this use, with its line. */
  private readonly asDecimal: Partial<Record<string, string>> = {};
  private readonly asThousands: Partial<Record<string, string>> = {};
  private readonly doubtful = new Map<Mark, { first: string; rows: number[]; isUsuallyDecimal: boolean }>();

  /** Takes a doubtful mark for a decimal one, until `settle`. NaN is a reading without a value. */
  read(text: string, usualDecimal: Mark, lineNumber: number, row: number): number | undefined {
    if (text.length > longestNumberChars) return undefined;
    const [asPlain, asGrouped] = [plain.exec(text), grouped.exec(text)];
    const quote = (): string => `"${text.slice(0, 40)}" in line ${lineNumber}`;
    if (asPlain) {
      const mark = asPlain[1] as Mark | undefined;
      if (mark && asGrouped) {
        const known = this.doubtful.get(mark) ?? { first: quote(), rows: [], isUsuallyDecimal: mark === usualDecimal };
        this.doubtful.set(mark, known);
        known.rows.push(row);
      } else if (mark) this.asDecimal[mark] ??= quote();
      return Number(mark === ',' ? text.replace(',', '.') : text);
    }
    if (!asGrouped) return /^([-+]?(Inf(inity)?|∞)|NaN)$/i.test(text) ? NaN : undefined;
    const [, thousands, decimal] = asGrouped;
    this.asThousands[thousands] ??= quote();
    if (decimal) this.asDecimal[decimal] ??= quote();
    return Number(text.replaceAll(thousands, '').replace(',', '.'));
  }

  /** Corrects the doubtful values, and says where that is a guess. */
  settle(values: number[]): Problem[] {
    return (['.', ','] as const).flatMap((mark) => {
      const decimal = this.asDecimal[mark];
      const thousands = this.asThousands[mark] ?? (decimal ? undefined : this.asDecimal[otherMark[mark]]);
      const doubtful = this.doubtful.get(mark);
      const isDecimal = !!decimal || (!thousands && doubtful?.isUsuallyDecimal);
      if (!isDecimal) for (const row of doubtful?.rows ?? []) values[row] = Math.round(values[row] * 1000);
      if (decimal && thousands)
        return ambiguous(
          `"${mark}" marks decimals, as ${decimal} shows, and also thousands, as ${thousands} does. A spreadsheet of another language may have changed such numbers`,
        );
      if (decimal || thousands || !doubtful) return [];
      const [chosen, error] = isDecimal ? ['decimals', 'small'] : ['thousands', 'large'];
      return ambiguous(
        `Numbers such as ${doubtful.first} can be read in two ways. "${mark}" was taken to mark ${chosen}, and if it does not, they are 1,000 times too ${error}`,
      );
    });
  }
}

const ambiguous = (doubt: string): Problem => ({
  code: 'ambiguous-number',
  message: `${doubt}; open the file that dotnet-counters wrote, or collect with --format json.`,
});
