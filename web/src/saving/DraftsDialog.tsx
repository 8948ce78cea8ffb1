import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../engine/client";
import { sentence } from "../engine/words";
import { OpenButton, Toolbar } from "../ui/controls";
import { Dialog } from "../ui/Dialog";
import { KINDS, viewNamed } from "../views";
import { addDraft, draftsOf, removeDraft, writeDraft, type Stored } from "./drafts";
import { readDraftsFile, writeDraftsFile } from "./draftsFile";
import { download } from "./files";
import { migrateDrafts } from "./firstRelease";
import { linkTo } from "./link";

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** Every draft of every view. */
export function DraftsDialog({ onClose }: { onClose: () => void }) {
  const [drafts, setDrafts] = useState(() => draftsOf(...KINDS));
  const [migrating, setMigrating] = useState(true);
  const [search, setSearch] = useState("");
  const [message, setMessage] = useState<string>();
  const [removed, setRemoved] = useState<Stored[]>([]);
  const refresh = () => setDrafts(draftsOf(...KINDS));

  useEffect(() => {
    void Promise.all(KINDS.map(migrateDrafts))
      .catch((error) => setMessage(sentence(messageOf(error))))
      .then(() => setMigrating(false))
      .then(refresh);
    addEventListener("storage", refresh);
    return () => removeEventListener("storage", refresh);
  }, []);

  const load = (file: File) =>
    void loadFile(file)
      .catch((error) => `${file.name}: ${messageOf(error)}.`)
      .then(setMessage)
      .then(refresh);
  const open = ({ kind, value }: Stored) => {
    location.hash = linkTo(kind.view, value);
    onClose();
  };
  const remove = (draft: Stored) => {
    removeDraft(draft.id);
    setRemoved([draft, ...removed]);
    refresh();
  };
  const restore = () => {
    setRemoved(removed.filter((draft, index) => index > 0 || !writeDraft(draft)));
    refresh();
  };
  const wanted = search.trim().toLowerCase();
  const found = drafts.filter(({ value }) => JSON.stringify(value).toLowerCase().includes(wanted));

  return (
    <Dialog title="Drafts" onClose={onClose}>
      <p class="muted">
        Whatever you edit is kept here, in this browser only. A browser may clear it, so download
        what matters.
      </p>
      <Toolbar>
        <button
          disabled={migrating || drafts.length === 0}
          onClick={() => download("oddsmith-drafts.json", writeDraftsFile(drafts))}
        >
          Download all
        </button>
        <OpenButton label="Load a file" onOpen={load} />
        {removed.length > 0 && <button onClick={restore}>Undo delete</button>}
      </Toolbar>
      {message && (
        <p class="banner notice" role="alert">
          {message}
        </p>
      )}
      <input
        type="search"
        aria-label="Search the drafts"
        placeholder="Search"
        value={search}
        onInput={(event) => setSearch(event.currentTarget.value)}
      />
      {found.length === 0 && <p class="muted">No draft {wanted ? "mentions that" : "yet"}.</p>}
      <ul class="drafts">
        {found.map((draft) => (
          <li key={draft.id}>
            <button onClick={() => open(draft)}>
              <b>{draft.kind.title(draft.value)}</b>
              <span class="muted">
                {viewNamed(draft.kind.view).title}, {WHEN.format(draft.changed)}
              </span>
            </button>
            <button class="quiet" onClick={() => remove(draft)}>
              Delete
            </button>
          </li>
        ))}
      </ul>
    </Dialog>
  );
}

/** Adds a file's drafts to those that are there, and says how that went. */
async function loadFile(file: File): Promise<string> {
  const { drafts, others } = await readDraftsFile(file, KINDS);
  const loaded = drafts.filter(addDraft).length;
  return [
    `Loaded ${loaded} ${loaded === 1 ? "draft" : "drafts"}.`,
    loaded < drafts.length ? `The browser has no room for ${drafts.length - loaded} more.` : "",
    others > 0 ? `${others} could not be read.` : "",
  ].join(" ");
}
