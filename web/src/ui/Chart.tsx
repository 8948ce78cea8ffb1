import { ticks } from "d3-array";
import { useState } from "preact/hooks";
import type { Point, View } from "../engine/messages";
import { useWidth } from "./useWidth";

const HEIGHT = 220;
const MARGIN = { top: 10, right: 14, bottom: 24, left: 48 };
const NARROWEST_BAR = 3;
const MOST_DOTS = 60;

export interface Line {
  /** Picks its colour and dashes. */
  style: number;
  name: string;
  points: Point[];
}

/** Chances against values: bars for one series, lines for several or a crowded one. */
export function Chart({ label, lines, view }: { label: string; lines: Line[]; view: View }) {
  const [ref, width] = useWidth();
  const [pointer, setPointer] = useState<number>();
  const points = lines.flatMap((line) => line.points);
  const xs = [...new Set(points.map(([x]) => x))].sort((a, b) => a - b);
  const [least = 0, most = 1] = [xs[0], xs.at(-1)];
  const gap = Math.min(...xs.slice(1).map((x, index) => x - (xs[index] ?? x)), most - least) || 1;
  const top = Math.max(...points.map(([, y]) => y)) * 1.04 || 1;
  const perUnit = (width - MARGIN.left - MARGIN.right) / (most - least + gap);
  const left = (x: number) => MARGIN.left + (x - least + gap / 2) * perUnit;
  const down = (y: number) =>
    HEIGHT - MARGIN.bottom - (y / top) * (HEIGHT - MARGIN.top - MARGIN.bottom);
  const roomy = gap * perUnit >= NARROWEST_BAR;
  const bars = lines.length === 1 && (roomy || xs.length < 100);
  const barWidth = Math.min(56, Math.max(2, gap * perUnit * 0.82));
  const whole = xs.every(Number.isInteger);
  const xTicks = ticks(least, most, width / (24 + 9 * String(Math.round(most)).length));
  const distance = (x: number) => Math.abs(left(x) - (pointer ?? 0));
  const nearest =
    pointer === undefined
      ? undefined
      : xs.reduce((a, b) => (distance(b) < distance(a) ? b : a), least);
  const readings = lines.flatMap((line) =>
    line.points
      .filter(([x]) => x === nearest)
      .slice(0, 1)
      .map((point) => ({ line, point })),
  );
  const follow = (event: PointerEvent) =>
    setPointer(event.clientX - (ref.current?.getBoundingClientRect().left ?? 0));

  return (
    <div
      class="chart"
      ref={ref}
      onPointerMove={follow}
      onPointerDown={follow}
      onPointerLeave={() => setPointer(undefined)}
    >
      <svg width={width} height={HEIGHT} role="img" aria-label={label}>
        {ticks(0, top, 4).map((y) => (
          <g key={y}>
            <line
              class="rule"
              x1={MARGIN.left}
              x2={width - MARGIN.right}
              y1={down(y)}
              y2={down(y)}
            />
            <text x={MARGIN.left - 8} y={down(y) + 4} text-anchor="end">
              {Number((y * 100).toPrecision(3))}%
            </text>
          </g>
        ))}
        {xTicks
          .filter((x) => !whole || Number.isInteger(x))
          .map((x) => (
            <text key={x} x={left(x)} y={HEIGHT - 6} text-anchor="middle">
              {x}
            </text>
          ))}
        {nearest !== undefined && (
          <line class="cursor" x1={left(nearest)} x2={left(nearest)} y1={MARGIN.top} y2={down(0)} />
        )}
        {lines.map(({ style, points }) => (
          <g key={style} class={`series-${style}`}>
            {!bars && <path d={trace(points, view, left, down)} />}
            {bars &&
              points.map(([x, y], index) => (
                <rect
                  key={index}
                  x={left(x) - barWidth / 2}
                  y={down(y)}
                  width={barWidth}
                  height={down(0) - down(y)}
                  rx={Math.min(3, barWidth / 4)}
                />
              ))}
            {!bars &&
              points.length <= MOST_DOTS &&
              points.map(([x, y], index) => <circle key={index} cx={left(x)} cy={down(y)} r={3} />)}
          </g>
        ))}
      </svg>
      {nearest !== undefined && (
        <div
          class={left(nearest) > width / 2 ? "reading flipped" : "reading"}
          style={{ left: `${left(nearest)}px` }}
        >
          <b>{readings[0]?.point[2]}</b>
          {readings.map(({ line, point }) => (
            <div key={line.style}>
              {lines.length > 1 && <Key style={line.style} name={line.name} />} {point[3]}
            </div>
          ))}
        </div>
      )}
    </div>
  );
}

type Scale = (value: number) => number;

/** A line through the points. Across values that cannot occur it steps or breaks, and never slopes. */
function trace(points: Point[], view: View, left: Scale, down: Scale): string {
  const gaps = points.map(([x], index) => x - (points[index - 1]?.[0] ?? -Infinity));
  const steps = gaps.slice(1).sort((a, b) => a - b);
  const widest =
    points.length <= MOST_DOTS ? 1.5 * (steps[0] ?? 0) : 3 * (steps[steps.length >> 1] ?? 0);
  const moves = points.map(([x, y], index) => {
    if (index > 0 && (gaps[index] ?? 0) <= widest) return `L${left(x)} ${down(y)}`;
    if (index === 0 || view === "exactly") return `M${left(x) - 1} ${down(y)}h1`;
    return view === "at_least" ? `V${down(y)}H${left(x)}` : `H${left(x)}V${down(y)}`;
  });
  return moves.join("");
}

/** A series' name after a sample of its line. */
export function Key({ style, name }: { style: number; name: string }) {
  return (
    <span class="key">
      <svg class={`series-${style}`} width={20} height={8} aria-hidden="true">
        <path d="M0 4H20" />
      </svg>
      {name}
    </span>
  );
}
