import type { Draft } from "../saving/Draft";

type Undoable = Pick<Draft<object>, "canUndo" | "canRedo" | "undo" | "redo">;

export function UndoButtons({ draft }: { draft: Undoable }) {
  return (
    <>
      <button disabled={!draft.canUndo} onClick={draft.undo}>
        Undo
      </button>
      <button disabled={!draft.canRedo} onClick={draft.redo}>
        Redo
      </button>
    </>
  );
}
