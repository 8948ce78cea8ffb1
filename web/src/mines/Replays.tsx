import { useState } from "preact/hooks";
import { messageOf } from "../engine/client";
import { sentence } from "../engine/words";
import { readBytes } from "../saving/files";
import { OpenButton, Toolbar } from "../ui/controls";
import { useDrop } from "../ui/useDrop";
import { Review } from "./Review";

export function Replays() {
  const [replay, setReplay] = useState<{ bytes: Uint8Array; key: number }>();
  const [failure, setFailure] = useState<string>();
  const open = (file: File) => {
    setFailure(undefined);
    readBytes(file).then(
      (bytes) => setReplay((last) => ({ bytes, key: (last?.key ?? 0) + 1 })),
      (error) => setFailure(messageOf(error)),
    );
  };
  useDrop(open);
  return (
    <>
      <Toolbar>
        <OpenButton label="Open a replay" onOpen={open} />
        <span class="muted">
          Or drop an AVF, RMV, EVF or RAWVF file here. It stays on your device.
        </span>
      </Toolbar>
      {failure && (
        <p class="banner error" role="alert">
          {sentence(failure)}
        </p>
      )}
      {replay && <Review key={replay.key} bytes={replay.bytes} />}
    </>
  );
}
