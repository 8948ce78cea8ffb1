import { useEffect, useState } from "preact/hooks";
import type { Played } from "../engine/protocol";
import { useReply } from "../engine/useReply";
import { linkTo } from "../saving/link";
import { useDraft } from "../saving/useDraft";
import { Segments, Select, Toggle, Toolbar } from "../ui/controls";
import { ShareButton } from "../ui/ShareButton";
import { DraftNotice, WorkStatus } from "../ui/status";
import { Grid, marksOf, Sampled } from "./Grid";
import {
  boardOf,
  COVERED,
  FLAGGED,
  neighbours,
  parse,
  PLAYERS,
  resized,
  type Position,
} from "./position";
import { BOARDS, freshDeal, GAME, RULES, type GameRecord } from "./record";
import { SizeFields } from "./SizeFields";

const WATCH_PAUSE_MS = { safe: 250, guess: 1400 };
const TOOLS = [
  ["dig", "Dig"],
  ["flag", "Flag"],
] as const;

/** A game to play. The engine never sees the player's flags, so a wrong one cannot skew the risks. */
export function Game() {
  const draft = useDraft(GAME);
  const { value: record, change } = draft;
  const { board, rule, seed, clicks, player } = record;
  const [tool, setTool] = useState<"dig" | "flag">("dig");
  const [watching, setWatching] = useState(false);
  const [hinted, setHinted] = useState<Played>();
  // How many clicks had been made before each move, as a move may make several.
  const [moves, setMoves] = useState<number[]>([]);

  const play = useReply("play", { board, rule, seed, clicks });
  const sameDeal = play.last?.request.seed === seed && play.last.request.board === board;
  const game = sameDeal ? play.last?.reply : undefined;
  const over = game !== undefined && game.state !== "playing";
  const wanted =
    play.reply && !over && (watching || hinted === play.reply) ? play.reply : undefined;
  const hint = useReply("advise", wanted && { position: wanted.position, player, rule });
  const advice = hint.reply;
  const position = withFlags(record, game);

  const open = (cells: number[]) => {
    if (over || cells.length === 0) return;
    setMoves([...moves.filter((count) => count < clicks.length), clicks.length]);
    change(({ clicks }) => ({ clicks: [...clicks, ...cells] }));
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
  const undo = () => {
    setWatching(false);
    change({ clicks: clicks.slice(0, moves.findLast((count) => count < clicks.length) ?? -1) });
  };
  const restart = (changes: Partial<GameRecord> = {}) => {
    setMoves([]);
    change({ ...changes, ...freshDeal() });
  };

  useEffect(() => {
    if (over) setWatching(false);
    if (!watching || !advice) return;
    const move = () => change(({ clicks }) => ({ clicks: [...clicks, ...advice.clicks] }));
    const timer = setTimeout(move, WATCH_PAUSE_MS[advice.guess ? "guess" : "safe"]);
    return () => clearTimeout(timer);
  }, [watching, advice, over, change]);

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
      <div class="sweeper">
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
            onPress={press}
            onFlag={flag}
          />
        </section>
        <aside>
          <section class="card" aria-label="Hint">
            <Toolbar>
              {over ? (
                <button class="primary" onClick={() => restart()}>
                  Play again
                </button>
              ) : advice && !watching ? (
                <button class="primary" onClick={() => open(advice.clicks)}>
                  Play it
                </button>
              ) : (
                <button class="primary" onClick={() => setHinted(play.reply)}>
                  Hint
                </button>
              )}
              <button disabled={over} onClick={() => setWatching(!watching)}>
                {watching ? "Pause" : "Watch"}
              </button>
              <button disabled={clicks.length === 0} onClick={undo}>
                Undo
              </button>
            </Toolbar>
            <p class="verdict" role="status">
              {advice?.why ?? standing(game, record, watching)}
              {advice &&
                advice.clicks.length > 1 &&
                ` In all, ${advice.clicks.length} cells are safe.`}
            </p>
            <Sampled analysis={analysis} />
            <WorkStatus work={play.reply ? hint : play} />
            <Select
              label="Player"
              value={player}
              options={PLAYERS}
              onChange={(player) => change({ player })}
            />
          </section>
          <section class="card" aria-label="Next game">
            <Toolbar>
              {BOARDS.map(([board, name]) => (
                <button
                  key={board}
                  aria-pressed={board === record.board}
                  onClick={() => restart({ board })}
                >
                  {name}
                </button>
              ))}
            </Toolbar>
            <Toolbar>
              <SizeFields
                position={position}
                onChange={(size) => restart({ board: boardOf(size) })}
              />
            </Toolbar>
            <Select
              label="The first click"
              value={rule}
              options={RULES}
              onChange={(rule) => restart({ rule })}
            />
            <Toolbar>
              <button onClick={() => restart()}>New game</button>
              <ShareButton link={draft.link} />
              {game && (
                <a class="button" href={linkTo("position", { position: game.position })}>
                  To the solver
                </a>
              )}
            </Toolbar>
          </section>
          <p class="muted keys">
            Right-click or <kbd>F</kbd> flags. The arrow keys move and <kbd>Enter</kbd> digs.
            Pressing a number with all its flags digs around it.
          </p>
        </aside>
      </div>
    </>
  );
}

function withFlags({ board, flags }: GameRecord, game: Played | undefined): Position {
  const size = parse(board);
  const position = game ? parse(game.position) : resized(size, size.width, size.height);
  for (const cell of flags) if (position.cells[cell] === COVERED) position.cells[cell] = FLAGGED;
  return position;
}

function standing(game: Played | undefined, { clicks }: GameRecord, watching: boolean): string {
  if (game?.state === "won") return "Won: only mines are left.";
  if (game?.state === "lost") return "Lost: that was a mine.";
  if (watching) return "The player is thinking.";
  return clicks.length === 0
    ? "Dig anywhere to start."
    : "Your move. A hint gives the best click and the reason for it.";
}
