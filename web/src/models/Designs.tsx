import type { Design } from "../engine/protocol";
import { Key } from "../ui/Chart";
import { copyOf, MOST_DESIGNS } from "./sheet";

interface Props {
  designs: Design[];
  active: number;
  onSelect: (index: number) => void;
  onChange: (designs: Design[]) => void;
  onRemove: () => void;
}

/** The designs that are compared. The one being edited shows its name as an input. */
export function Designs({ designs, active, onSelect, onChange, onRemove }: Props) {
  const design = designs[active];
  if (!design) return null;
  const several = designs.length > 1;
  const add = () => {
    onChange([...designs, copyOf(design, designs)]);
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
              onInput={(event) =>
                onChange(designs.with(index, { ...design, name: event.currentTarget.value }))
              }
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
    </div>
  );
}
