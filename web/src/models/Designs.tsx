import type { Design } from "../engine/messages";
import { download } from "../saving/files";
import { Key } from "../ui/Chart";
import { copyOf, fileNameOf } from "./design";
import { MOST_DESIGNS } from "./sheet";

interface Props {
  designs: Design[];
  active: number;
  onSelect: (index: number) => void;
  onAdd: (design: Design) => void;
  onRename: (name: string) => void;
  onRemove: () => void;
}

/** The designs that are compared. The one being edited shows its name as an input. */
export function Designs({ designs, active, onSelect, onAdd, onRename, onRemove }: Props) {
  const design = designs[active];
  if (!design) return null;
  const several = designs.length > 1;
  const add = () => {
    onAdd(copyOf(design, designs));
    onSelect(designs.length);
  };
  return (
    <div class="designs" role="group" aria-label="Designs">
      {designs.map(({ name }, index) =>
        index === active ? (
          <span key={index} class="design active">
            {several && <Key style={index} name="" />}
            <input
              aria-label="Name of the design"
              value={name}
              style={{ width: `${Math.max(4, name.length) + 1}ch` }}
              spellcheck={false}
              onInput={(event) => onRename(event.currentTarget.value)}
            />
            {several && (
              <button class="quiet" aria-label="Remove this design" onClick={onRemove}>
                ×
              </button>
            )}
          </span>
        ) : (
          <button key={index} class="design quiet" onClick={() => onSelect(index)}>
            <Key style={index} name={name} />
          </button>
        ),
      )}
      {designs.length < MOST_DESIGNS && (
        <button class="quiet" title="Copy this design, to change it and see both" onClick={add}>
          + Compare
        </button>
      )}
      {(several || design.settings.length > 0) && (
        <button
          class="quiet text-only"
          aria-label="Download this design's text alone"
          onClick={() => download(fileNameOf(design), design.text)}
        >
          ↓ .{design.language ?? "odds"}
        </button>
      )}
    </div>
  );
}
