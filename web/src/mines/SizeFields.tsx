import { NumberField } from "../ui/controls";
import { LONGEST_SIDE, resized, type Position } from "./position";

interface Props {
  position: Position;
  /** Whether the total of mines, like the sides, is passed on only once it is entered. */
  settled?: boolean;
  onChange: (position: Position) => void;
}

export function SizeFields({ position, settled, onChange }: Props) {
  const { width, height, mines } = position;
  const side = { min: 1, max: LONGEST_SIDE, settled: true };
  return (
    <>
      <NumberField
        label="Width"
        {...side}
        value={width}
        onChange={(width) => onChange(resized(position, width, height))}
      />
      <NumberField
        label="Height"
        {...side}
        value={height}
        onChange={(height) => onChange(resized(position, width, height))}
      />
      <NumberField
        label="Mines"
        settled={settled}
        min={0}
        max={width * height}
        value={mines}
        onChange={(mines) => onChange({ ...position, mines })}
      />
    </>
  );
}
