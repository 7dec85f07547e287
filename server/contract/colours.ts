import type { Method } from './schemas/basics.ts';

/** Hue, then saturation and lightness in per cent, on a light and on a dark page. */
export type Shade = { hue: number; light: [number, number]; dark: [number, number] };

function spread(text: string): number {
  let hash = 7;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x9e3779b1);
  return (hash >>> 8) / 2 ** 24;
}

/** A colour for each assembly: warm for the user's code, cool and pale for the framework, grey for what is no method. */
export function shadeOf(method: Pick<Method, 'origin' | 'module'> | undefined): Shade {
  if (!method || method.origin === 'special') return { hue: 220, light: [6, 88], dark: [6, 25] };
  if (method.origin === 'type') return { hue: 130, light: [45, 78], dark: [30, 28] };
  const position = spread(method.module);
  return method.origin === 'user'
    ? { hue: Math.round(14 + position * 30), light: [95, 70], dark: [70, 32] }
    : { hue: Math.round(165 + position * 70), light: [34, 82], dark: [24, 29] };
}

export const hsl = (hue: number, [saturation, lightness]: [number, number]): string =>
  `hsl(${hue}, ${saturation}%, ${lightness}%)`;
