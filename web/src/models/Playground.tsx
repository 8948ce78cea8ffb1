import { useState } from "preact/hooks";
import { messageOf } from "../engine/client";
import type { Draft } from "../saving/Draft";
import { addDraft } from "../saving/drafts";
import { readDraftsFile, writeDraftsFile } from "../saving/draftsFile";
import { download, readText } from "../saving/files";
import { useDraft } from "../saving/useDraft";
import { OpenButton, Toolbar } from "../ui/controls";
import { ShareButton } from "../ui/ShareButton";
import { DraftNotice } from "../ui/status";
import { UndoButtons } from "../ui/UndoButtons";
import { fileNameOf } from "./design";
import { Gallery } from "./Gallery";
import { Primer } from "./Primer";
import { SHEET, sheetOf, sheetOfFile, type Sheet } from "./sheet";
import { Workbench } from "./Workbench";

export function Playground() {
  const draft = useDraft(SHEET);
  const [browsing, setBrowsing] = useState(false);
  const open = (file: File) =>
    void openFile(draft, file).catch((error) => draft.tell(`${file.name}: ${messageOf(error)}.`));
  const startAfresh = () => {
    draft.replace(sheetOf("model", ""));
    setTimeout(() => document.querySelector<HTMLElement>(".editor [role=textbox]")?.focus());
  };
  return (
    <>
      <DraftNotice draft={draft} />
      <div class="playground">
        <Toolbar>
          <button class="primary" onClick={() => setBrowsing(true)}>
            Examples
          </button>
          <button onClick={startAfresh}>New</button>
          <OpenButton onOpen={open} />
          <button onClick={() => save(draft.value)}>Save</button>
          <ShareButton link={draft.link} />
          <span class="spacer" />
          <UndoButtons draft={draft} />
        </Toolbar>
        <Workbench key={draft.generation} draft={draft} sheet={draft.value} />
        <Primer />
      </div>
      {browsing && (
        <Gallery
          onClose={() => setBrowsing(false)}
          onOpen={(sheet) => {
            draft.replace(sheet);
            setBrowsing(false);
          }}
        />
      )}
    </>
  );
}

/** As a plain model if that holds all the work, and otherwise as a file of drafts. */
function save(sheet: Sheet) {
  const [first, ...others] = sheet.designs;
  if (!first) return;
  if (others.length === 0 && first.settings.length === 0) {
    return download(fileNameOf(first), first.text);
  }
  const file = writeDraftsFile([{ kind: SHEET, changed: Date.now(), value: sheet }]);
  download(`${first.name}.oddsmith.json`, file);
}

async function openFile(draft: Draft<Sheet>, file: File) {
  if (!/\.json$/i.test(file.name)) {
    return draft.replace(sheetOfFile(file.name, await readText(file)));
  }
  const { drafts, others } = await readDraftsFile(file, [SHEET]);
  const [first, ...more] = drafts;
  if (first && more.length + others === 0) {
    addDraft(first);
    return draft.replace(first.value);
  }
  throw new Error("it is not one saved model; load it under Drafts");
}
