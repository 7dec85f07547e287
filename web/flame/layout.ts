import type { Method } from '../../server/contract/schemas/basics.ts';

export const rowHeightPx = 19;

/** A narrower frame has no room for a label, and is painted on the canvas. */
export const leastElementPx = 16;

/** A frame to draw. Each comes after its parent, and siblings come from left to right. */
export interface ChartFrame {
  parent: number;
  inclusive: number;
  method?: Method;
  colour: string;
}

export interface Box {
  leftPx: number;
  widthPx: number;
  level: number;
}

export function layOut(frames: ChartFrame[], widthPx: number): Box[] {
  const scale = widthPx / frames[0].inclusive;
  const boxes: Box[] = [];
  const nextLeftPx: number[] = [];
  for (const { parent, inclusive } of frames) {
    const box = {
      leftPx: nextLeftPx[parent] ?? 0,
      widthPx: inclusive * scale,
      level: parent < 0 ? 0 : boxes[parent].level + 1,
    };
    if (parent >= 0) nextLeftPx[parent] += box.widthPx;
    nextLeftPx.push(box.leftPx);
    boxes.push(box);
  }
  return boxes;
}

export function boxAt(boxes: Box[], x: number, y: number): number | undefined {
  const row = Math.floor(y / rowHeightPx);
  const index = boxes.findIndex(({ leftPx, widthPx, level }) => level === row && x >= leftPx && x < leftPx + widthPx);
  return index < 0 ? undefined : index;
}
