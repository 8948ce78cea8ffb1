import { useEffect, useState } from "preact/hooks";
import model from "../../../examples/puzzles/kruskal_count.odds?raw";
import type { Layout } from "../engine/messages";
import { useReply } from "../engine/useReply";
import { sheetOf } from "../models/sheet";
import { linkTo } from "../saving/link";
import { useDraft } from "../saving/useDraft";
import { Chart } from "../ui/Chart";
import { Segments, Slider, Toolbar } from "../ui/controls";
import { Full } from "../ui/figures";
import { ShareButton } from "../ui/ShareButton";
import { DraftNotice, WorkStatus } from "../ui/status";
import { Row } from "./Row";
import { PLAYERS, RANGES, rolled, TABLE } from "./table";

const WALK_MS = 2000;
const LAYOUT: Layout = {
  view: "at_most",
  pages: [],
  design: 0,
  choices_page: 0,
  choices_filter: "",
};

export function Kruskal() {
  const draft = useDraft(TABLE);
  const { row, within, sides } = draft.value;
  const starts = draft.value.starts.map((start) => Math.min(start, within - 1));
  const [placing, setPlacing] = useState(0);
  const paths = starts.map((start) => pathFrom(start, row));
  const reached = useWalk(JSON.stringify(paths), row.length);
  const joint = paths[0]?.find((die) => paths[1]?.includes(die));
  const pick = (die: number) => {
    draft.change({ starts: starts.with(placing, die) });
    setPlacing(1 - placing);
  };
  const resize = (dice: number) =>
    draft.change({ row: [...row, ...rolled(dice, sides)].slice(0, dice) }, { group: "dice" });

  return (
    <>
      <DraftNotice draft={draft} />
      <div class="kruskal">
        <header>
          <h2>The Kruskal count</h2>
          <p class="muted">
            Two players each pick one of the raised dice, and hop on by the pips they stand on until
            the row runs out. The longer the row, the likelier they are to end on the same die.
          </p>
        </header>
        <section class="card" aria-label="Row of dice">
          <Toolbar>
            <Segments
              label="Whose start to pick"
              value={placing}
              options={PLAYERS.map((name, player) => [player, `Place ${name}`] as const)}
              onChange={setPlacing}
            />
            <span class="spacer" />
            <button
              class="primary"
              onClick={() => draft.change({ row: rolled(row.length, sides) })}
            >
              Roll again
            </button>
            <ShareButton link={draft.link} />
          </Toolbar>
          <Row
            {...{ row, sides }}
            paths={paths.map((path) => path.filter((die, hop) => hop === 0 || die <= reached))}
            starts={within}
            onPick={pick}
          />
          <p class="verdict" role="status">
            {reached < (joint ?? row.length)
              ? "Hopping…"
              : joint === undefined
                ? "In this row the paths never join."
                : `The paths join on die ${joint + 1}, and stay together from there.`}
          </p>
        </section>
        <aside>
          <Odds dice={row.length} within={within} sides={sides}>
            <Slider label="Dice in the row" {...RANGES.dice} value={row.length} onChange={resize} />
            <Slider
              label="Start within"
              {...RANGES.within}
              value={within}
              onChange={(within) => draft.change({ within }, { group: "within" })}
            />
            <Slider
              label="Sides of a die"
              {...RANGES.sides}
              value={sides}
              onChange={(sides) =>
                draft.change({ sides, row: rolled(row.length, sides) }, { group: "sides" })
              }
            />
          </Odds>
        </aside>
      </div>
    </>
  );
}

/** The answer of the gallery's model, for the sliders' values. */
function Odds(props: {
  dice: number;
  within: number;
  sides: number;
  children: preact.ComponentChildren;
}) {
  const params = { dice: props.dice, start_within: props.within, pips: props.sides };
  const settings = Object.entries(params).map(([name, value]): [string, string] => [
    name,
    String(value),
  ]);
  const sheet = sheetOf("kruskal_count", model, settings);
  const { designs, view, ...method } = sheet;
  const question = { designs, method: { ...method, mode: "exact" as const } };
  const meeting = useReply("show", { question, layout: { ...LAYOUT, view } });
  const joining = useReply("show", { question, layout: LAYOUT });
  const chance = meeting.last?.reply.panels[0]?.rows.find(({ value }) => value === "true")
    ?.chances[0];
  const points = joining.last?.reply.panels[1]?.series[0]?.points ?? [];
  return (
    <section class="card" aria-label="Odds" aria-busy={meeting.busy}>
      {props.children}
      <h2>Chance of ending together</h2>
      <p class={meeting.reply ? "headline" : "headline stale"}>
        <b>{chance?.short}</b>
        {chance && <Full figure={chance} />}
      </p>
      <WorkStatus work={meeting} />
      {points.length > 2 && (
        <>
          <h3>Chance of having joined by each die</h3>
          <Chart
            label="Chance of having joined by each die"
            view="at_most"
            lines={[{ style: 0, name: "", points }]}
          />
        </>
      )}
      <a href={linkTo("models", sheet)}>Open the model in the playground</a>
    </section>
  );
}

/** The die that the players have reached. It starts again from 0 when `walk` changes. */
function useWalk(walk: string, dice: number): number {
  const [progress, setProgress] = useState({ walk, reached: 0 });
  const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
  useEffect(() => {
    let reached = 0;
    const timer = setInterval(() => {
      setProgress({ walk, reached: ++reached });
      if (reached >= dice) clearInterval(timer);
    }, WALK_MS / dice);
    return () => clearInterval(timer);
  }, [walk, dice]);
  return still ? dice : progress.walk === walk ? progress.reached : 0;
}

function pathFrom(start: number, row: number[]): number[] {
  const path = [];
  for (let die = start; die < row.length; die += row[die] ?? 1) path.push(die);
  return path;
}
