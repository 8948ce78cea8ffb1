import { useState } from "preact/hooks";
import type { Guess, Moves } from "../engine/messages";
import { useReply } from "../engine/useReply";
import { Slider, Toolbar } from "../ui/controls";
import { WorkStatus } from "../ui/status";
import type { Mark } from "./Cell";
import { Grid } from "./Grid";
import { fitsThePage, parse } from "./position";

const VERDICTS: Record<string, string> = {
  won: "Won.",
  luck: "Lost to luck.",
  mistake: "Lost to a mistake.",
  unfinished: "Unfinished.",
};

/** The review of a game of the page's own, or of a replay's file, with a board to step through. */
export function Review({ game = null, bytes }: { game?: Moves | null; bytes?: Uint8Array }) {
  const [step, setStep] = useState<number>();
  const work = useReply("review", game, 0, bytes);
  const review = work.reply;
  const moves = step ?? review?.guesses.at(-1)?.moves_before ?? 0;
  const stepped = useReply("replay_step", review && { game, moves }, 0, bytes);
  if (!review) return <WorkStatus work={work} />;

  const shown = stepped.last?.reply;
  const guess = review.guesses.find(({ moves_before }) => moves_before === moves);
  const steps = review.guesses.map(({ moves_before }) => moves_before);
  const marks = new Map<number, Mark>(guess?.clues.map((clue) => [clue, "clue"]));
  if (guess) marks.set(guess.best, "advised");
  const next = review.moves[moves];
  if (next !== undefined) marks.set(next, "played");
  const go = (label: string, to: number | undefined) => (
    <button
      disabled={to === undefined || to < 0 || to > review.moves.length}
      onClick={() => setStep(to)}
    >
      {label}
    </button>
  );
  return (
    <section class="card field-card review" aria-label="Review">
      <h2>{VERDICTS[review.verdict]}</h2>
      <pre>{review.text}</pre>
      <Toolbar>
        {go(
          "Last guess",
          steps.findLast((at) => at < moves),
        )}
        {go("Back", moves - 1)}
        {go("Forward", moves + 1)}
        {go(
          "Next guess",
          steps.find((at) => at > moves),
        )}
      </Toolbar>
      <Slider
        label="Moves made"
        value={moves}
        min={0}
        max={review.moves.length}
        onChange={setStep}
      />
      <p aria-live="polite">{next === undefined ? "The game ends here." : comment(guess)}</p>
      {shown && fitsThePage(shown.position) && (
        <Grid
          position={parse(shown.position)}
          analysis={shown.analysis}
          stale={stepped.busy}
          marks={marks}
          reveal={undefined}
          onPress={() => {}}
          onFlag={() => {}}
        />
      )}
    </section>
  );
}

function comment(guess: Guess | undefined): string {
  if (!guess) return "The next move is no guess.";
  const risk = `The next move is a guess with a risk of ${(100 * guess.risk).toFixed(1)}%.`;
  const missed = guess.needless ? " The marked numbers prove another cell safe." : "";
  return risk + missed + (guess.mistake ? " It is a mistake." : "");
}
