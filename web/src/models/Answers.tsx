import { useState } from "preact/hooks";
import { call, messageOf } from "../engine/client";
import type { Format, Question, Run, View } from "../engine/messages";
import { useReply, type Asked } from "../engine/useReply";
import { sentence } from "../engine/words";
import { OUT_OF_MEMORY } from "../engine/workerMessages";
import { download } from "../saving/files";
import { Segments, Toolbar } from "../ui/controls";
import { WorkStatus } from "../ui/status";
import { BestPlayTable } from "./BestPlayTable";
import { OutputPanel } from "./OutputPanel";
import type { Sheet } from "./sheet";
import { useGlance } from "./useGlance";

const VIEWS = [
  ["exactly", "Exactly"],
  ["at_least", "At least"],
  ["at_most", "At most"],
] as const;

interface Props {
  question: Question;
  view: View;
  solve: Asked<"solve">;
  active: number;
  onSelect: (design: number) => void;
  onChange: (changes: Partial<Sheet>) => void;
}

export function Answers({ question, view, solve, active, onSelect, onChange }: Props) {
  const [pages, setPages] = useState<number[]>([]);
  const [choices, setChoices] = useState({ choices_page: 0, choices_filter: "" });
  const [failure, setFailure] = useState<string>();
  const runs = solve.reply ?? [];
  const layout = { view, pages, design: active, ...choices };
  const show = useReply("show", runs.some(({ mode }) => mode) ? { question, layout } : undefined);
  const complete = show.reply !== undefined && runs.every(({ mode }) => mode);
  const glance = useGlance({ question, layout }, solve);
  const shown = glance ?? show.last;
  const names = shown?.request.question.designs.map(({ name }) => name) ?? [];

  const simulate = question.method.mode !== "simulate" && (
    <button onClick={() => onChange({ mode: "simulate" })}>Simulate instead</button>
  );

  const save = (format: Format) => {
    const stem = question.designs[0]?.name || "model";
    const name = format === "strategy" ? `${stem}-strategy.csv` : `${stem}.${format}`;
    setFailure(undefined);
    call("export", { question, view, format }).then(
      (text) => download(name, text),
      (error) => setFailure(messageOf(error)),
    );
  };

  return (
    <section class="answers" aria-label="Answers" aria-busy={solve.busy || show.busy}>
      <Toolbar>
        <Segments
          label="Chance shown"
          value={view}
          options={VIEWS}
          onChange={(view) => onChange({ view })}
        />
        <div class="downloads">
          {(["csv", "svg", "json", "md"] as const).map((format) => (
            <button
              key={format}
              class="quiet"
              disabled={!complete}
              aria-label={`Download ${format.toUpperCase()}`}
              onClick={() => save(format)}
            >
              ↓ {format.toUpperCase()}
            </button>
          ))}
        </div>
      </Toolbar>
      <WorkStatus work={solve.reply ? show : solve} />
      {solve.error === OUT_OF_MEMORY && (
        <div class="banner">
          <span>
            Decimals and “Mean only” need less memory, and so do smaller params. A simulation needs
            next to none.
          </span>
          {simulate}
        </div>
      )}
      {failure && (
        <div class="banner error" role="alert">
          {sentence(failure)}
        </div>
      )}
      {runs.map(
        (run, index) =>
          !run.mode && (
            <div key={index} class="banner error" role="alert">
              <span>
                No answer{runs.length > 1 && ` for ${question.designs[index]?.name}`}:{" "}
                {run.limited ? "the work is past a limit." : "the model has a mistake."}
              </span>
              {index !== active && <button onClick={() => onSelect(index)}>Show it</button>}
              {run.limited && simulate}
            </div>
          ),
      )}
      {shown && (
        <div class={show.reply || glance ? "results" : "results stale"}>
          {glance && (
            <p class="banner glance">
              A quick estimate from random plays. Each ± is a 95% interval.
              {glance.reply.best_play &&
                " Its strategy was learnt by playing, and is not best play."}
            </p>
          )}
          {shown.reply.evidence.map(([design, { short, full }]) => (
            <p key={design} class="muted">
              The evidence{names.length > 1 && ` of ${names[design]}`} has chance {short} ({full}).
            </p>
          ))}
          {!glance && shown.reply.best_play && (
            <BestPlayTable
              best={shown.reply.best_play}
              name={names.length > 1 ? names[shown.request.layout.design] : undefined}
              filter={choices.choices_filter}
              onFilter={(choices_filter) => setChoices({ choices_page: 0, choices_filter })}
              onTurn={(choices_page) => setChoices({ ...choices, choices_page })}
              onList={() => onChange({ strategy: true })}
              onSave={complete ? () => save("strategy") : undefined}
            />
          )}
          {shown.reply.panels.map((panel, index, panels) => (
            <OutputPanel
              key={panel.name}
              {...{ panel, names }}
              view={shown.request.layout.view}
              onTurn={(page) => setPages(panels.map(({ paging }) => paging.page).with(index, page))}
            />
          ))}
          {show.reply && !glance && <p class="trust muted">{trust(runs, question)}</p>}
        </div>
      )}
    </section>
  );
}

function trust(runs: Run[], { method }: Question): string {
  if (method.mode === "simulate") {
    return `Estimated from ${method.plays.toLocaleString("en")} random plays. Each ± is a 95% interval.`;
  }
  const decimals =
    "A decimal marked ≈ is right to its last digit or so, and any wider margin is shown with ±.";
  return runs.some(({ mode }) => mode === "float")
    ? `Worked out in decimals with guaranteed bounds. ${decimals}`
    : "Worked out in fractions. Every fraction is exact.";
}
