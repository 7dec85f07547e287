import { DotflameError } from './errors.ts';

/** How one part of the Query is written in a URL. A value equal to `fallback` is left out. */
export interface Field<Value> {
  description: string;
  fallback: Value;
  /** What `--help` calls the value. */
  placeholder?: string;
  repeats?: boolean;
  choices?: readonly string[];
  read(texts: string[], parameter: string): Value;
  write(value: Value): string[];
}

const last = (texts: string[]): string => texts[texts.length - 1];

function refuse(parameter: string, text: string, expected: string): never {
  throw new DotflameError('usage', `"${text}" is not a valid ${parameter}: use ${expected}.`);
}

export const text = (description: string, placeholder?: string, fallback = ''): Field<string> => ({
  description,
  placeholder,
  fallback,
  read: last,
  write: (value) => [value],
});

export const list = (description: string, placeholder?: string): Field<string[]> => ({
  description,
  placeholder,
  fallback: [],
  repeats: true,
  read: (texts) => [...new Set(texts)],
  write: (values) => values,
});

export const steps = (description: string): Field<string[]> => ({
  description,
  fallback: [],
  read: (texts) => last(texts).split('.'),
  write: (values) => [values.join('.')],
});

export const choice = <const Choice extends string>(
  description: string,
  choices: readonly Choice[],
  fallback: NoInfer<Choice> = choices[0],
): Field<Choice> => ({
  description,
  fallback,
  choices,
  read: (texts, parameter) =>
    choices.find((each) => each === last(texts)) ?? refuse(parameter, last(texts), `one of ${choices.join(', ')}`),
  write: (value) => [value],
});

export const flag = (description: string): Field<boolean> => ({
  description,
  fallback: false,
  choices: ['1', '0', 'true', 'false'],
  read: (texts, parameter) =>
    /^(1|0|true|false)$/.test(last(texts)) ? /^(1|true)$/.test(last(texts)) : refuse(parameter, last(texts), '1 or 0'),
  write: () => ['1'],
});

export type Interval = [startMs: number, endMs: number];

export const interval = (description: string): Field<Interval | null> => ({
  description,
  placeholder: 'start-end',
  fallback: null,
  read(texts, parameter) {
    const bounds = /^(\d+(?:\.\d+)?)-(\d+(?:\.\d+)?)$/.exec(last(texts))?.slice(1).map(Number);
    return bounds && bounds[0] < bounds[1]
      ? [bounds[0], bounds[1]]
      : refuse(parameter, last(texts), 'START-END in milliseconds, such as 500-1200');
  },
  write: (value) => (value ? [value.join('-')] : []),
});
