import { NumberField } from "../ui/controls";
import { LONGEST_SIDE, resized, type Position } from "./position";

export function SizeFields(props: { position: Position; onChange: (position: Position) => void }) {
  const { position, onChange } = props;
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
        min={0}
        max={width * height}
        value={mines}
        onChange={(mines) => onChange({ ...position, mines })}
      />
    </>
  );
}
