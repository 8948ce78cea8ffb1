import { useEffect, useState } from "preact/hooks";
import type { Advice, Played } from "../engine/messages";
import { useReply } from "../engine/useReply";
import type { Draft } from "../saving/Draft";
import type { GameRecord } from "./record";

const PAUSE_MS = { safe: 250, guess: 1400 };

/** The player's advice on a game: one hint, or move after move while it is watched. */
export function useAdvice(draft: Draft<GameRecord>, game: Played | undefined) {
  const { clicks, player, rule } = draft.value;
  const [hinted, setHinted] = useState<Played>();
  // The clicks that the player left. Any other move, game or link has others, which ends the watch.
  const [watched, setWatched] = useState<number[]>();
  const over = game !== undefined && game.state !== "playing";
  const watching = watched === clicks && !over;
  const wanted = game && !over && (watching || hinted === game);
  const work = useReply("advise", wanted ? { position: game.position, player, rule } : undefined);
  const advice: Advice | undefined = work.reply;

  useEffect(() => {
    if (!watching) return setWatched(undefined);
    if (!advice) return;
    const move = () => {
      if (draft.value.clicks !== watched) return;
      const clicks = [...draft.value.clicks, ...advice.clicks];
      setWatched(clicks);
      draft.change({ clicks });
    };
    const timer = setTimeout(move, PAUSE_MS[advice.guess ? "guess" : "safe"]);
    return () => clearTimeout(timer);
  }, [watching, watched, advice, draft]);

  return {
    advice,
    work,
    watching,
    hint: () => setHinted(game),
    toggleWatch: () => setWatched(watching ? undefined : clicks),
  };
}
