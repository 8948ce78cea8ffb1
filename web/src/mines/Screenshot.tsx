import { useEffect, useState } from "preact/hooks";
import type { Analysis, Pictured } from "../engine/messages";
import { useReply } from "../engine/useReply";
import { NumberField } from "../ui/controls";
import { WorkStatus } from "../ui/status";
import { look, type Mark } from "./Cell";
import { COVERED, fitsThePage, LONGEST_SIDE, type Position } from "./position";

export interface Picture {
  url: string;
  bytes: Uint8Array;
}

interface Props {
  picture: Picture;
  position: Position;
  analysis: Analysis | undefined;
  marks: Map<number, Mark>;
  onRead: (position: string) => void;
  onPress: (cell: number) => void;
}

/** Reads a screenshot, and lays the position's risks over it. */
export function Screenshot({ picture, position, analysis, marks, onRead, onPress }: Props) {
  const [total, setTotal] = useState<number | null>(null);
  const [taken, setTaken] = useState<Pictured>();
  const work = useReply("read_picture", total, 0, picture.bytes);
  const read = work.reply;
  useEffect(() => {
    if (!read || read === taken || !fitsThePage(read.position)) return;
    setTaken(read);
    onRead(read.position);
  }, [read, taken, onRead]);

  if (!taken) {
    return (
      <section class="card" aria-label="Screenshot">
        <WorkStatus work={work} />
        {read && <p role="alert">The page shows boards of up to {LONGEST_SIDE} cells a side.</p>}
        {work.error?.includes("total") && (
          <NumberField
            settled
            label="Total of mines in the picture"
            value={total ?? 0}
            min={0}
            max={LONGEST_SIDE ** 2}
            onChange={setTotal}
          />
        )}
      </section>
    );
  }
  if (!taken.position.startsWith(`${position.width}x${position.height}x`)) return null;
  const [, , width, height] = taken.frame;
  return (
    <section class="card" aria-label="Screenshot">
      <div
        class="screenshot"
        style={{
          "--columns": position.width,
          "--rows": position.height,
          aspectRatio: `${width} / ${height}`,
        }}
      >
        <svg viewBox={taken.frame.join(" ")} preserveAspectRatio="none" aria-hidden="true">
          <image href={picture.url} />
        </svg>
        {position.cells.map((symbol, cell) => {
          const risk = analysis?.risks[cell];
          const [style, content] = look({ symbol, risk, error: null });
          const refuted = symbol === COVERED && risk === 0 && taken.flags.includes(cell);
          const mark = refuted ? "misflagged" : (marks.get(cell) ?? "");
          return (
            <div key={cell} class={`cell ${style} ${mark}`} onClick={() => onPress(cell)}>
              {content}
            </div>
          );
        })}
      </div>
      <p class="muted">
        {taken.notes.join(" ")} If a cell was misread, pick its symbol as the brush and tap it.
      </p>
    </section>
  );
}
