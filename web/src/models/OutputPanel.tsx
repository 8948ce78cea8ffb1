import type { ComponentChildren } from "preact";
import type { Figure, Panel, Series, View } from "../engine/messages";
import { Chart, Key } from "../ui/Chart";
import { Pager } from "../ui/controls";
import { Amount, Full } from "../ui/figures";

const HEADINGS = { exactly: "Chance", at_least: "At least", at_most: "At most" };

interface Props {
  panel: Panel;
  /** Of every design. */
  names: string[];
  view: View;
  onTurn: (page: number) => void;
}

/** One output: its measures, its chart and its table. */
export function OutputPanel({ panel, names, view, onTurn }: Props) {
  const { name, series, rows, paging, highest } = panel;
  const lines = series.map(({ design, points }) => ({
    style: design,
    name: names[design] ?? "",
    points,
  }));
  const keys = lines.map((line) => names.length > 1 && <Key key={line.style} {...line} />);
  const shares = [
    { value: "not listed", chances: series.map(({ rest }) => rest) },
    { value: "never ends", chances: series.map(({ endless }) => endless) },
  ].filter(({ chances }) => chances.some(Boolean));
  const cells = (chances: (Figure | null)[]) =>
    chances.map((figure, index) => (
      <td key={index} class={`series-${series[index]?.design}`}>
        {figure ? <Chance figure={figure} highest={highest} /> : "–"}
      </td>
    ));
  return (
    <section class="card output" aria-label={name}>
      <h2>{name}</h2>
      {series.map(
        (one, index) => one.mean && <Measures key={one.design} series={one} label={keys[index]} />,
      )}
      {lines.some(({ points }) => points.length > 2) && (
        <Chart label={`${HEADINGS[view]} for each value of ${name}`} lines={lines} view={view} />
      )}
      {rows.length + shares.length > 0 && (
        <div class="scroll" tabIndex={0} key={paging.page}>
          <table class={series.length > 1 ? "chances several" : "chances"}>
            <thead>
              <tr>
                <th scope="col">Value</th>
                {keys.map((key, index) => (
                  <th key={index} scope="col">
                    {key || HEADINGS[view]}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.map(({ value, chances }, index) => (
                <tr key={index}>
                  <th scope="row">
                    {view !== "exactly" && (
                      <span class="muted">{view === "at_least" ? "≥ " : "≤ "}</span>
                    )}
                    {value}
                  </th>
                  {cells(chances)}
                </tr>
              ))}
            </tbody>
            <tfoot>
              {shares.map(({ value, chances }) => (
                <tr key={value}>
                  <th scope="row">{value}</th>
                  {cells(chances)}
                </tr>
              ))}
            </tfoot>
          </table>
        </div>
      )}
      <Pager paging={paging} onTurn={onTurn} />
    </section>
  );
}

function Chance({ figure, highest }: { figure: Figure; highest: number }) {
  const share = Math.min(1, (figure.value ?? 0) / (highest || 1));
  return (
    <div class="chance">
      <b>{figure.short}</b>
      <span class="bar" aria-hidden="true">
        <i style={{ width: `${share * 100}%` }} />
      </span>
      <Full figure={figure} />
    </div>
  );
}

function Measures({
  series: { mean, deviation, median },
  label,
}: {
  series: Series;
  label: ComponentChildren;
}) {
  return (
    <p class="measures">
      {label}
      {mean && (
        <span>
          mean <Amount figure={mean} />
        </span>
      )}
      {deviation && !deviation.partial && (
        <span>
          deviation <b>{deviation.full.includes("±") ? deviation.full : deviation.short}</b>
        </span>
      )}
      {median !== null && (
        <span>
          median <b>{median}</b>
        </span>
      )}
    </p>
  );
}
