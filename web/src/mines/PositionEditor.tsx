import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../engine/client";
import { useReply } from "../engine/useReply";
import { sentence } from "../engine/words";
import { download, readAddress, readBytes, readText } from "../saving/files";
import { useDraft } from "../saving/useDraft";
import { OpenButton, Segments, Select, Slider, Toolbar } from "../ui/controls";
import { ShareButton } from "../ui/ShareButton";
import { DraftNotice, WorkStatus } from "../ui/status";
import { UndoButtons } from "../ui/UndoButtons";
import { useDrop } from "../ui/useDrop";
import { Grid, marksOf, Sampled } from "./Grid";
import { PasteDialog, readPosition } from "./PasteDialog";
import { COVERED, FLAGGED, parse, PLAYERS, write, type Position } from "./position";
import { POSITION } from "./positionDraft";
import { Screenshot, type Picture } from "./Screenshot";
import { SizeFields } from "./SizeFields";

const BRUSHES = [
  [COVERED, "Covered"],
  [FLAGGED, "Flag"],
  ...[..."012345678"].map((digit) => [digit, digit] as const),
] as const;

export function PositionEditor() {
  const draft = useDraft(POSITION);
  const { position: text, player } = draft.value;
  const position = parse(text);
  const [brush, setBrush] = useState("1");
  const [reveals, setReveals] = useState(0);
  const [pasted, setPasted] = useState<string>();
  const [picture, setPicture] = useState<Picture>();

  const analyze = useReply("analyze", { position: text });
  const conflict = analyze.reply?.conflict;
  const advise = useReply(
    "advise",
    analyze.reply && !conflict ? { position: text, player, rule: "safe" } : undefined,
  );
  const earlier = analyze.busy && analyze.last?.reply.risks.length === position.cells.length;
  const analysis = earlier ? analyze.last?.reply : analyze.reply;
  const marks = marksOf(advise.reply);
  for (const clue of conflict?.clues ?? []) marks.set(clue, "conflict");

  const edit = (change: (position: Position) => Position, group?: string) =>
    draft.change(({ position }) => ({ position: write(change(parse(position))) }), { group });
  const paint = (painted: number[], symbol: string, group?: string) =>
    edit((position) => {
      const cells = position.cells.map((old, cell) => (painted.includes(cell) ? symbol : old));
      return { ...position, cells };
    }, group);
  const toggle = (cell: number, symbol: string) =>
    paint([cell], position.cells[cell] === symbol ? COVERED : symbol);
  const take = (position: string) => {
    draft.replace({ ...draft.value, position });
    setPasted(undefined);
    setPicture(undefined);
  };
  // What cannot be read goes to the dialog, which says why and lets it be mended.
  const offer = (text: string) => readPosition(text).then(take, () => setPasted(text));
  const load = async (file: File) => {
    if (!file.type.startsWith("image/")) return offer(await readText(file));
    setPicture({ bytes: await readBytes(file), url: await readAddress(file) });
  };
  const open = (file: File) =>
    void load(file).catch((error) => draft.tell(`${file.name}: ${messageOf(error)}.`));
  useDrop(open);

  useEffect(() => {
    const paste = ({ target, clipboardData }: ClipboardEvent) => {
      const file = clipboardData?.files[0];
      if (file) return open(file);
      if (target instanceof Element && target.closest("dialog, input[type=number]")) return;
      void offer(clipboardData?.getData("text") ?? "");
    };
    addEventListener("paste", paste);
    return () => removeEventListener("paste", paste);
  });

  const covered = position.cells.filter(
    (symbol) => symbol === COVERED || symbol === FLAGGED,
  ).length;
  return (
    <>
      <DraftNotice draft={draft} />
      {picture && (
        <Screenshot
          key={picture.url}
          {...{ picture, position, analysis, marks }}
          onRead={(position) => draft.replace({ ...draft.value, position })}
          onPress={(cell) => toggle(cell, brush)}
        />
      )}
      <div class="sweeper">
        <section class="card field-card" aria-label="Position">
          <Toolbar>
            <Segments label="Brush" value={brush} options={BRUSHES} onChange={setBrush} />
            <span class="spacer" />
            <button
              onClick={() =>
                edit((position) => ({ ...position, cells: position.cells.map(() => COVERED) }))
              }
            >
              Clear
            </button>
            <UndoButtons draft={draft} />
          </Toolbar>
          <Grid
            {...{ position, analysis, marks }}
            stale={analyze.busy}
            onPress={(cell) => toggle(cell, brush)}
            onFlag={(cell) => toggle(cell, FLAGGED)}
            reveal={`${draft.generation} ${reveals}`}
            onDrag={(cells, drag) => paint(cells, brush, `drag ${drag}`)}
            onType={(cell, symbol) => paint([cell], symbol)}
          />
        </section>
        <aside>
          <section class="card advice" aria-label="Advice">
            <Toolbar>
              <h2>{conflict ? "No layout fits" : "Best click"}</h2>
              <span class="spacer" />
              <button
                class="quiet"
                disabled={!advise.reply}
                onClick={() => setReveals(reveals + 1)}
              >
                Show it
              </button>
            </Toolbar>
            <p class={conflict ? "verdict wrong" : "verdict"} role="status">
              {conflict ? sentence(conflict.message) : advise.reply?.why}
            </p>
            <Sampled analysis={analysis} />
            <WorkStatus work={analyze.reply ? advise : analyze} />
          </section>
          <section class="card" aria-label="Size and files">
            <Slider
              label="Total of mines"
              value={position.mines}
              min={0}
              max={Math.max(covered, position.mines)}
              onChange={(mines) => edit((position) => ({ ...position, mines }), "mines")}
            />
            <Toolbar>
              <SizeFields position={position} onChange={(changed) => edit(() => changed, "size")} />
            </Toolbar>
            <Select
              label="Player"
              value={player}
              options={PLAYERS}
              onChange={(player) => draft.change({ player })}
            />
            <Toolbar>
              <button onClick={() => setPasted("")}>Paste</button>
              <OpenButton onOpen={open} />
              <button onClick={() => download("position.mine", text)}>Save</button>
              <ShareButton link={draft.link} />
            </Toolbar>
          </section>
          <p class="muted keys">
            Click or drag with a brush, or type cell after cell: <kbd>0</kbd>–<kbd>8</kbd>,{" "}
            <kbd>F</kbd> for a flag or <kbd>H</kbd> to cover. Flags are trusted. You can also paste,
            drop or open a screenshot.
          </p>
        </aside>
      </div>
      {pasted !== undefined && (
        <PasteDialog initial={pasted} onRead={take} onClose={() => setPasted(undefined)} />
      )}
    </>
  );
}
