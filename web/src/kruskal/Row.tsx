import { useWidth } from "../ui/useWidth";
import { PLAYERS } from "./table";

const PIPS = [[4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

interface Props {
  row: number[];
  sides: number;
  /** The dice that each player has stood on so far. */
  paths: number[][];
  /** How many dice can be picked as a start. */
  starts: number;
  onPick: (die: number) => void;
}

/** The dice, wrapped into lines. The first player hops above them and the second below. */
export function Row({ row, sides, paths, starts, onPick }: Props) {
  const [ref, width] = useWidth();
  const columns = Math.max(5, Math.floor(width / (width < 500 ? 44 : 56)));
  const pitch = width / columns;
  const firsts = Array.from(
    { length: Math.ceil(row.length / columns) },
    (_, line) => line * columns,
  );
  return (
    <div class="dice" ref={ref} style={{ "--pitch": `${pitch}px` }}>
      {firsts.map((first) => (
        <div key={first} class="line">
          <svg class="hops" viewBox={`${first} -0.85 ${columns} 1.7`} aria-hidden="true">
            {paths.flatMap((path, player) =>
              path.slice(1).map((to, hop) => {
                const from = path[hop] ?? to;
                const onThisLine = to >= first && from < first + columns;
                return (
                  onThisLine && (
                    <path
                      key={`${player}-${from}`}
                      class={`series-${player}`}
                      d={arc(from, to, player)}
                      pathLength={1}
                    />
                  )
                );
              }),
            )}
          </svg>
          {row.slice(first, first + columns).map((pips, offset) => {
            const die = first + offset;
            const visitors = PLAYERS.filter((_, player) => paths[player]?.includes(die));
            const shared = {
              class: `die visited-${visitors.join("")}`,
              "aria-label": [
                `Die ${die + 1} shows ${pips}`,
                ...visitors.map((name) => `visited by ${name}`),
              ].join(", "),
            };
            const face = sides > PIPS.length ? pips : <Face pips={pips} />;
            if (die >= starts)
              return (
                <div key={die} role="img" {...shared}>
                  {face}
                </div>
              );
            return (
              <button key={die} {...shared} onClick={() => onPick(die)}>
                {face}
                {PLAYERS.map(
                  (name, player) =>
                    paths[player]?.[0] === die && (
                      <span key={name} class={`token series-${player}`}>
                        {name}
                      </span>
                    ),
                )}
              </button>
            );
          })}
        </div>
      ))}
    </div>
  );
}

function arc(from: number, to: number, player: number): string {
  const side = player === 0 ? -1 : 1;
  const [edge, peak] = [side * 0.39, side * Math.min(0.92, 0.62 + 0.06 * (to - from))];
  return `M${from + 0.58} ${edge}C${from + 0.7} ${peak} ${to + 0.3} ${peak} ${to + 0.42} ${edge}`;
}

function Face({ pips }: { pips: number }) {
  return (
    <svg viewBox="-1 -1 4 4" aria-hidden="true">
      {PIPS[pips - 1]?.map((spot) => (
        <circle key={spot} cx={spot % 3} cy={Math.floor(spot / 3)} r={0.37} />
      ))}
    </svg>
  );
}
