import { useRef } from "preact/hooks";
import type { Position } from "./position";

type Point = [x: number, y: number];

/**
 * Dragging the mouse over a board. `onDrag` gets every cell on the way, however quick the drag, and a
 * number that tells this drag from others.
 */
export function useDrag(
  { width, height }: Position,
  onDrag: ((cells: number[], drag: number) => void) | undefined,
) {
  const dragged = useRef(false);
  const start = (cell: number, down: MouseEvent) => {
    dragged.current = false;
    const element = down.currentTarget;
    if (!onDrag || down.button !== 0 || !(element instanceof HTMLElement)) return;
    const origin: Point = [cell % width, Math.floor(cell / width)];
    const margin = parseFloat(getComputedStyle(element).marginLeft);
    let last = origin;
    const move = ({ clientX, clientY }: MouseEvent) => {
      const box = element.getBoundingClientRect();
      const cellsOn = (pixels: number) => Math.floor((pixels + margin) / (box.width + 2 * margin));
      const here: Point = [
        origin[0] + cellsOn(clientX - box.left),
        origin[1] + cellsOn(clientY - box.top),
      ];
      if (here[0] === last[0] && here[1] === last[1]) return;
      const inside = line(last, here).filter(
        ([x, y]) => x >= 0 && x < width && y >= 0 && y < height,
      );
      [last, dragged.current] = [here, true];
      onDrag(
        inside.map(([x, y]) => y * width + x),
        down.timeStamp,
      );
    };
    addEventListener("mousemove", move);
    addEventListener("mouseup", () => removeEventListener("mousemove", move), { once: true });
  };
  return { start, dragged };
}

function line([fromX, fromY]: Point, [toX, toY]: Point): Point[] {
  const steps = Math.max(Math.abs(toX - fromX), Math.abs(toY - fromY));
  const along = (from: number, to: number, step: number) =>
    Math.round(from + ((to - from) * step) / steps);
  return Array.from({ length: steps + 1 }, (_, step) => [
    along(fromX, toX, step),
    along(fromY, toY, step),
  ]);
}
