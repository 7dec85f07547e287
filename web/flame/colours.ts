import { hsl, shadeOf, type Shade } from '../../server/contract/colours.ts';
import type { Method } from '../../server/contract/schemas/basics.ts';

export const cssColour = ({ hue, light, dark }: Shade): string => `light-dark(${hsl(hue, light)}, ${hsl(hue, dark)})`;

export const colourOf = (method: Method | undefined): string => cssColour(shadeOf(method));
