import { useState } from "preact/hooks";
import { Dialog } from "./Dialog";

export function ShareButton({ link }: { link: () => string }) {
  const [shared, setShared] = useState<{ link: string; copied: boolean }>();
  const share = async () => {
    const made = link();
    try {
      await navigator.clipboard.writeText(made);
      setShared({ link: made, copied: true });
    } catch {
      setShared({ link: made, copied: false });
    }
  };
  return (
    <>
      <button onClick={() => void share()}>Share</button>
      {shared && (
        <Dialog
          title={shared.copied ? "Link copied" : "Copy this link"}
          onClose={() => setShared(undefined)}
        >
          <p class="muted">Everything is in the link itself. Nothing is sent to a server.</p>
          <textarea
            readOnly
            autofocus
            rows={4}
            aria-label="Link"
            value={shared.link}
            onFocus={(event) => event.currentTarget.select()}
          />
        </Dialog>
      )}
    </>
  );
}
