import { useEffect, useState } from "preact/hooks";
import type { Played } from "../engine/messages";
import { useReply } from "../engine/useReply";
import { sentence } from "../engine/words";
import { linkTo } from "../saving/link";
import { useDraft } from "../saving/useDraft";
import { Segments, Select, Toggle, Toolbar } from "../ui/controls";
import { ShareButton } from "../ui/ShareButton";
import { DraftNotice, WorkStatus } from "../ui/status";
import { UndoButtons } from "../ui/UndoButtons";
import { Grid, marksOf, Sampled } from "./Grid";
import { NextGame } from "./NextGame";
import { COVERED, FLAGGED, neighbours, parse, PLAYERS, resized, type Position } from "./position";
import { freshDeal, GAME, type GameRecord } from "./record";
import { Review } from "./Review";
import { useAdvice } from "./useAdvice";

const TOOLS = [
  ["dig", "Dig"],
  ["flag", "Flag"],
] as const;

/** A game to play. The engine never sees the player's flags, so a wrong one cannot skew the risks. */
export function Game() {
  const draft = useDraft(GAME);
  const { value: record, change } = draft;
  const { board, rule, seed, clicks, no_guess, player } = record;
  const moves = { board, rule, seed, clicks, no_guess };
  const [reviewed, setReviewed] = useState<number[]>();
  const [tool, setTool] = useState<"dig" | "flag">("dig");

  const play = useReply("play", moves);
  const sameDeal = play.last?.request.seed === seed && play.last.request.board === board;
  const game = sameDeal ? play.last?.reply : undefined;
  const over = game !== undefined && game.state !== "playing";
  const { advice, work, watching, hint, toggleWatch } = useAdvice(draft, play.reply);
  const position = withFlags(record, game);

  // A click that changed nothing is dropped, so that every Undo takes something back.
  useEffect(() => {
    if (!play.reply || draft.value.clicks !== clicks) return;
    const { needed_clicks, refusal } = play.reply;
    if (needed_clicks === clicks.length || (watching && !refusal)) return;
    draft.amend({ clicks: clicks.slice(0, needed_clicks) });
    if (refusal) draft.tell(sentence(refusal));
  }, [draft, play.reply, clicks, watching]);

  const open = (cells: number[]) => {
    if (!over && cells.length > 0) change(({ clicks }) => ({ clicks: [...clicks, ...cells] }));
  };
  const flag = (cell: number) => {
    if (over || ![COVERED, FLAGGED].includes(position.cells[cell] ?? "")) return;
    change(({ flags }) => ({
      flags: flags.includes(cell) ? flags.filter((one) => one !== cell) : [...flags, cell],
    }));
  };
  const press = (cell: number) => {
    const symbol = position.cells[cell];
    const around = (wanted: string) =>
      neighbours(position, cell).filter((one) => position.cells[one] === wanted);
    if (symbol === String(around(FLAGGED).length)) open(around(COVERED));
    else if (tool === "flag") flag(cell);
    else if (symbol === COVERED) open([cell]);
  };
  const restart = (changes: Partial<GameRecord> = {}) => {
    draft.tell(undefined);
    change({ ...changes, ...freshDeal() });
  };

  const marks = marksOf(advice);
  let analysis = record.risks && game?.position.match(/\n.*\d/) ? game.analysis : undefined;
  if (over) {
    const mines = new Set(game.mines);
    const risks = position.cells.map((_, cell) => (mines.has(cell) ? 1 : null));
    analysis = { ...game.analysis, risks, errors: [], samples: null };
    position.cells.forEach(
      (symbol, cell) => symbol === FLAGGED && !mines.has(cell) && marks.set(cell, "misflagged"),
    );
    if (game.hit !== null) marks.set(game.hit, "hit");
  }
  const flags = position.cells.filter((symbol) => symbol === FLAGGED).length;

  return (
    <>
      <DraftNotice draft={draft} />
      <div class={`sweeper ${game?.state ?? "playing"}`}>
        <section class="card field-card" aria-label="Game">
          <Toolbar>
            <Segments label="A press on a cell" value={tool} options={TOOLS} onChange={setTool} />
            <Toggle label="Show risks" on={record.risks} onChange={(risks) => change({ risks })} />
            <span class="spacer" />
            <span>
              <b>{position.mines - flags}</b> <span class="muted">mines left</span>
            </span>
          </Toolbar>
          <Grid
            {...{ position, analysis, marks }}
            stale={play.busy}
            reveal={advice}
            onPress={press}
            onFlag={flag}
          />
        </section>
        <aside>
          <section class="card advice" aria-label="Hint">
            <Toolbar>
              <button
                class="primary"
                disabled={over || !play.reply}
                onClick={advice && !watching ? () => open(advice.clicks) : hint}
              >
                {advice && !watching ? "Play it" : "Hint"}
              </button>
              <button disabled={over} onClick={toggleWatch}>
                {watching ? "Pause" : "Watch"}
              </button>
              <UndoButtons draft={draft} />
            </Toolbar>
            <div class="outcome">
              <p class="verdict" role="status">
                {advice?.why ?? standing(game, record, watching)}
                {advice &&
                  advice.clicks.length > 1 &&
                  ` In all, ${advice.clicks.length} cells are safe.`}
              </p>
              {over && reviewed !== clicks && (
                <button onClick={() => setReviewed(clicks)}>Review</button>
              )}
              {over && (
                <button class="primary" onClick={() => restart()}>
                  Play again
                </button>
              )}
            </div>
            <Sampled analysis={analysis} />
            <WorkStatus work={play.reply ? work : play} />
          </section>
          <NextGame record={record} onStart={restart}>
            <ShareButton link={draft.link} />
            {game && (
              <a class="button" href={linkTo("position", { position: game.position })}>
                To the solver
              </a>
            )}
            <Select
              label="Player"
              value={player}
              options={PLAYERS}
              onChange={(player) => change({ player })}
            />
          </NextGame>
          <p class="muted keys">
            Right-click or <kbd>F</kbd> flags. The arrow keys move and <kbd>Enter</kbd> digs.
            Pressing a number with all its flags digs around it.
          </p>
        </aside>
      </div>
      {over && reviewed === clicks && <Review game={moves} />}
    </>
  );
}

function withFlags({ board, flags }: GameRecord, game: Played | undefined): Position {
  const size = parse(board);
  const position = game ? parse(game.position) : resized(size, size.width, size.height);
  for (const cell of flags) if (position.cells[cell] === COVERED) position.cells[cell] = FLAGGED;
  if (game?.state === "won") for (const cell of game.mines) position.cells[cell] = FLAGGED;
  return position;
}

function standing(game: Played | undefined, { clicks }: GameRecord, watching: boolean): string {
  if (game?.state === "won") return "Won! Every safe cell is open.";
  if (game?.state === "lost") return "Lost: that was a mine.";
  if (watching) return "The player is thinking.";
  return clicks.length === 0
    ? "Dig anywhere to start."
    : "Your move. A hint gives the best click and the reason for it.";
}
